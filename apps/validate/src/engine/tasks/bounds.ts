import type { CalibrationRecord } from "@rb/conformal";
import type { Field } from "@rb/network";
import { type Plugin, type QueryInput, QueryTable } from "@rb/trust-check";
import type { Domain } from "../domains/domain.js";
import type { Plan, Query } from "../queries/queries.js";
import type { Demands } from "../verdict/demands.js";
import type { Collector } from "./collector.js";
import type { Sample } from "./sample.js";

export interface BoundsTask {
  kind: "bounds";
  demands: Demands;
  /** The asides are what only a card shows, and no decision rests on. They can be added to the rest later. */
  part: "all" | "essentials" | "asides";
  tolerance: number;
  maxSteps?: number;
  /** Bracket the flows through sides, links and fixed nodes. They are asides, and may each take a solve. */
  flows: boolean;
  /** Some wall, ambient, link or fixed value is other than 0. */
  mayHaveOffset: boolean;
  /** Refine the largest error and the peak, and put them on the card. */
  pointwise: boolean;
  /** Otherwise keep them beside the card, as they are. */
  spare: boolean;
  /** Put each frame of a rollout on the card. */
  frames: boolean;
  labelled: boolean;
  corrected: boolean;
  errorMap: boolean;
  continuum?: number;
  calibration?: { name: string; record: CalibrationRecord };
}

export type FieldName = "corrected" | "errorMap";

/** Takes one stored frame of one query. */
export type FrameSink = (query: number, frame: number, field: Field) => void;

/** A rollout's field that has a sink is left out of its outcome. */
export type FrameSinks = Partial<Record<FieldName, FrameSink>>;

export interface Setting {
  task: BoundsTask;
  plan: Plan;
  domain: Domain;
  /** The user's. */
  plugins: Plugin<Sample>[];
  frameSinks: FrameSinks;
}

/** All that is found out about one query. */
export interface Outcome {
  /** As it goes on the card. */
  query: QueryInput;
  /** Brackets that hold, but that nobody asked to have refined. */
  spare?: QueryInput;
  /** The largest magnitude among the wall, ambient and fixed values. */
  offset: number;
  /** A flat field would meet the limit that names no measure. */
  flat?: boolean;
  /** For a rollout, these have a frame axis. */
  corrected?: Field;
  errorMap?: Field;
}

export type Bounder = (query: Query) => Outcome | Promise<Outcome>;

/** The outcomes of a batch. */
export interface Bounds {
  columns: QueryTable["columns"];
  spare?: QueryTable["columns"];
  offset: number;
  /** In how many a flat field would. */
  flat: number;
  fields: Pick<Outcome, FieldName>[];
}

export function boundsCollector(task: BoundsTask, bound: Bounder): (count: number) => Collector<Bounds> {
  return (count) => {
    const table = new QueryTable(count);
    const spare = task.spare ? new QueryTable(count) : undefined;
    const fields: Bounds["fields"] = [];
    let [offset, flat] = [0, 0];
    const keep = (outcome: Outcome, row: number): undefined => {
      table.set(row, outcome.query);
      if (outcome.spare) spare?.set(row, outcome.spare);
      if (task.corrected || task.errorMap) fields[row] = { corrected: outcome.corrected, errorMap: outcome.errorMap };
      offset = Math.max(offset, outcome.offset);
      if (outcome.flat) flat++;
    };
    return {
      add(query, row) {
        const outcome = bound(query);
        return outcome instanceof Promise ? outcome.then((ready) => keep(ready, row)) : keep(outcome, row);
      },
      result: () => ({ columns: table.columns, spare: spare?.columns, offset, flat, fields }),
    };
  };
}
