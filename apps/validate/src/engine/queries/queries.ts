// What the engine takes: queries as arrays. Where they come from, and which thread evaluates them, is not its concern.
import type { PreparedOutputs } from "@rb/energy-bound";
import type { AxisOrder, Floats } from "@rb/field-io";
import type { Field, Problem, Value } from "@rb/network";
import type { Range } from "../../numbers.js";
import type { Domain, Extent, Spec } from "../domains/domain.js";
import type { ProblemKeys } from "./keys.js";

/** All that a thread needs to turn stored samples into queries. Plain data, so that it can be posted. */
export interface Plan extends Extent {
  /** The keys in use, with each array replaced by its name. */
  template: ProblemKeys<number | string>;
  /** The values that serve every query and frame. */
  shared: Record<string, Value>;
  /** The shape of one sample of each value that varies by query. */
  varying: Record<string, number[]>;
  /** The values that have a frame axis: the shape of one frame, how many are stored, and in which order of axes. */
  framed: Record<string, { shape: number[]; frames: number; shared: boolean; order?: AxisOrder }>;
  /** For a rollout: the time up to each frame from the one before. */
  steps?: number[];
  /** For messages: the problem file, and where each value comes from and how its axes are stored. */
  file?: string;
  labels: Record<string, string>;
  orders: Record<string, AxisOrder>;
  /** The prediction's stored axes that count the queries. */
  queryAxes: { length: number; isTime: boolean }[];
  /** The paths that the card gives. */
  shown: { file?: string; model?: string };
  /** The model that makes the predictions, and the key that it takes. */
  model?: { path: string; input: "k" | "source" };
}

/** The samples of consecutive queries, end to end, by the value's name. */
export type Batch = Record<string, Floats>;

export interface Query {
  index: number;
  spec: Spec;
  prediction?: Field;
  truth?: Field;
  /** Built when it is asked for, on an operator that is shared if it can be. */
  problem(): Problem;
  /** The volume of each node of that problem, 0 where it is inactive. */
  volumes(problem: Problem): Field["data"];
  outputs?: PreparedOutputs;
  /** With `time`, this takes the place of the prediction, the truth and the problem. */
  rollout?: Rollout;
}

/** Each query is made when it is asked for. A batch of them all would outlive the young generation of the heap. */
export interface QueryList {
  length: number;
  at(row: number): Query;
}

export interface Rollout {
  /** The time up to each frame from the one before. */
  steps: number[];
  initial(): Promise<Field>;
  /** Each frame as a query, under the loads of the step that ends at it. A few are in memory at a time. */
  frames(): AsyncGenerator<Query>;
}

export interface Queries {
  domain: Domain;
  /** As the user wrote them. */
  keys: ProblemKeys;
  plan: Plan;
  range: Range;
  /** Each query has a mesh, a matrix or edges of its own, and the shapes in `plan` are the first one's. */
  ownDomains?: boolean;
  /** A few queries by number, in memory of their own. */
  read(indices: number[]): Promise<Query[]>;
}
