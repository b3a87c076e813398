import { assertSameContext, type Context } from "./context.js";
import {
  type Coverage,
  type CoverageBracket,
  FALSE_ALARM_RATE,
  type Outcome,
  pValueBracket,
  type Tally,
} from "./coverage.js";
import { complement } from "./decimal.js";
import { type CalibrationRecord, readModel, writeModel } from "./file-format.js";
import {
  ConformalInputError,
  finiteMagnitude,
  finiteMagnitudes,
  groupName,
  list,
  magnitude,
  magnitudes,
  type Numbers,
  probability,
  record,
  refuse,
  wholeNumber,
} from "./input.js";
import type { Bracket, Group, Model, Stratum } from "./model.js";
import { firstIndex } from "./order-statistics.js";
import { boundAt, type Mode } from "./score.js";

/**
 * Labels count as the solution that brackets speak of while they lie within this share of the median error.
 * An error above 100% excuses no more: labels in too small a unit make every error huge.
 */
const LABEL_SHARE = 0.1;

const UNSEEN: Stratum = { size: 0, rank: 1, quantile: Infinity };

/** Required exactly when the calibration was made with groups, or with weights. */
export interface Query {
  group?: Group;
  weight?: number;
}

export interface EvaluateOptions {
  groups?: ArrayLike<Group>;
  weights?: Numbers;
  falseAlarmRate?: number;
}

/**
 * P(error <= bound(residual)) >= 1 - alpha, for a query that is exchangeable with the calibration set.
 * The claim is statistical and marginal: it is about a share of queries, not about any one of them.
 */
export class Calibration {
  readonly alpha: number;
  readonly delta?: number;
  /** 1 - alpha. */
  readonly target: number;
  readonly mode: Mode;
  readonly exponent: number;
  /** Size, rank, quantile and range are those of all scores together, without groups or weights. */
  readonly size: number;
  readonly rank: number;
  readonly quantile: number;
  readonly range?: Bracket;
  readonly context: Context;
  readonly labelDistance?: number;
  /** When false, the labels solve another problem than brackets speak of, and no bracket decides anything. */
  readonly labelsAgree: boolean;
  readonly #model: Model;

  /** Use `calibrate` or `loadCalibration`. */
  constructor(model: Model) {
    const { pooled, labels } = model;
    this.#model = model;
    this.alpha = model.alpha;
    this.delta = model.delta;
    this.target = complement(model.alpha);
    this.mode = model.mode;
    this.exponent = model.exponent;
    this.size = pooled.size;
    this.rank = pooled.rank;
    this.quantile = pooled.quantile;
    this.range = pooled.range;
    this.context = model.context;
    this.labelDistance = labels?.distance;
    this.labelsAgree = !labels || labels.distance <= LABEL_SHARE * Math.min(labels.medianError, 1);
  }

  /** The bound on the error. Infinity when the set is too small for alpha, or the group was never seen. */
  bound(residual: number, query?: Query): number {
    return this.#bound(this.#stratum(query?.group), magnitude("residual", residual), query?.weight);
  }

  /** Whether the calibration saw residuals at least this small and at least this large. */
  inRange(residual: number, query?: Query): boolean {
    const { range } = this.#stratum(query?.group);
    magnitude("residual", residual);
    return range !== undefined && range.lower <= residual && residual <= range.upper;
  }

  /** Tests a batch's coverage against its known errors. */
  evaluate(residuals: Numbers, errors: Numbers, options: EvaluateOptions = {}): Coverage {
    const checked = magnitudes("residuals", residuals);
    const known = magnitudes("errors", errors, checked.length);
    const test = this.#test(checked, options, (i, bound) => (known[i] <= bound ? "covered" : "missed"));
    const { target, count, covered, lower, pValue, groups } = test;
    const status = test.status === "BROKEN" ? "BROKEN" : "holds";
    return { target, count, covered, coverage: lower, pValue: pValue.lower, status, ...(groups && { groups }) };
  }

  /** Tests a batch's coverage with no labels, from a guaranteed bracket of each error. */
  evaluateBrackets(residuals: Numbers, brackets: ArrayLike<Bracket>, options: EvaluateOptions = {}): CoverageBracket {
    const checked = magnitudes("residuals", residuals);
    list("brackets", brackets, checked.length);
    const test = this.#test(checked, options, (i, bound) => this.#outcome(bound, brackets[i], i));
    return this.labelsAgree ? test : { ...test, status: "undecided" };
  }

  /** The fewest of `count` queries (of one group) that must be covered for the coverage to hold. */
  neededCovered(count: number, query?: Query): number {
    const stratum = this.#stratum(query?.group);
    return firstIndex(wholeNumber("count", count, 0), (covered) => {
      const tally = { covered, missed: count - covered, open: 0 };
      return pValueBracket([[stratum, tally]], this.alpha).lower > FALSE_ALARM_RATE;
    });
  }

  /** What a guaranteed bracket of one query's error proves about its calibrated bound. */
  judge(residual: number, bracket: Bracket, query?: Query): Outcome {
    return this.#outcome(this.bound(residual, query), bracket);
  }

  /** The errors at which `judge` changes its answer. Narrowing a bracket helps only while it holds one of them. */
  limits(residual: number, query?: Query): number[] {
    const bound = this.bound(residual, query);
    if (!this.labelsAgree || bound === Infinity) return [];
    const margin = this.#margin(bound);
    return [...new Set([bound - margin, bound + margin])].filter((limit) => limit > 0);
  }

  /** Throws when `context` differs from the one recorded, in any key that both know. */
  assertContext(context: Context): void {
    assertSameContext(this.context, context);
  }

  toJSON(): CalibrationRecord {
    return writeModel(this.#model);
  }

  #stratum(group: Group | undefined): Stratum {
    const { groups, pooled } = this.#model;
    if (groups === undefined && group === undefined) return pooled;
    if (groups === undefined || group === undefined) refuseMismatch("group", groups !== undefined);
    return groups.get(groupName(group)) ?? UNSEEN;
  }

  #bound(stratum: Stratum, residual: number, weight: number | undefined): number {
    const { weighted } = stratum;
    if (stratum !== UNSEEN && (weighted === undefined) !== (weight === undefined)) refuseMismatch("weight", !!weighted);
    const quantile = weighted ? weighted.quantile(finiteMagnitude("weight", weight)) : stratum.quantile;
    return boundAt(quantile, residual, this.exponent);
  }

  /** A label at relative distance d from the solution changes a relative error e by at most d (1 + e). */
  #margin(bound: number): number {
    return (this.labelDistance ?? 0) * (1 + bound);
  }

  #outcome(bound: number, bracket: Bracket, index?: number): Outcome {
    const [lower, upper] = [bracket?.lower, bracket?.upper];
    if (!(typeof lower === "number" && typeof upper === "number" && lower >= 0 && lower <= upper)) {
      refuse(index === undefined ? "bracket" : `brackets[${index}]`, "numbers with 0 <= lower <= upper", bracket);
    }
    if (!this.labelsAgree) return "open";
    if (bound === Infinity || upper <= bound - this.#margin(bound)) return "covered";
    return lower > bound + this.#margin(bound) ? "missed" : "open";
  }

  #test(
    residuals: Float64Array,
    options: EvaluateOptions,
    outcome: (index: number, bound: number) => Outcome,
  ): CoverageBracket {
    record("the options", options, ["groups", "weights", "falseAlarmRate"]);
    const count = residuals.length;
    if (count === 0) throw new ConformalInputError("residuals is empty: coverage needs at least one query");
    const rate = probability("falseAlarmRate", options.falseAlarmRate ?? FALSE_ALARM_RATE);
    const groups = options.groups && list("groups", options.groups, count);
    const weights = options.weights && finiteMagnitudes("weights", options.weights, count);

    const tallies = new Map<string, [Stratum, Tally]>();
    for (let i = 0; i < count; i++) {
      const name = groups ? groupName(groups[i], i) : "";
      let entry = tallies.get(name);
      if (!entry) {
        entry = [this.#stratum(groups?.[i]), { covered: 0, missed: 0, open: 0 }];
        tallies.set(name, entry);
      }
      entry[1][outcome(i, this.#bound(entry[0], residuals[i], weights?.[i]))]++;
    }

    const rows = Array.from(tallies, ([group, [, { covered, missed, open }]]) => {
      return { group, count: covered + missed + open, covered, missed };
    });
    const covered = rows.reduce((sum, row) => sum + row.covered, 0);
    const missed = rows.reduce((sum, row) => sum + row.missed, 0);
    const pValue = pValueBracket(tallies.values(), this.alpha);
    return {
      target: this.target,
      count,
      covered,
      missed,
      lower: covered / count,
      upper: (count - missed) / count,
      pValue,
      status: pValue.upper <= rate ? "BROKEN" : pValue.lower > rate ? "holds" : "undecided",
      ...(groups && { groups: rows }),
    };
  }
}

function refuseMismatch(what: "group" | "weight", needed: boolean): never {
  throw new ConformalInputError(
    needed
      ? `this calibration was made with ${what}s: give each query's ${what}`
      : `this calibration was made without ${what}s: leave the ${what} out, or calibrate with ${what}s`,
  );
}

/** Opens a stored calibration, given as JSON text or already parsed. */
export function loadCalibration(stored: unknown): Calibration {
  return new Calibration(readModel(stored));
}
