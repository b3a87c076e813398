// Two releases give different brackets around the same true value. So a stored bracket is not expected to equal a
// recomputed one: it is confirmed if it contains that one, and refuted if it misses it. Otherwise it stays open.
import { type Bracket, type Card, fieldReader, type Query } from "@rb/trust-check";
import { type Findings, isNear, shown } from "./findings.js";

/** The keys of a query that tell how the work went, or that `verifyCard` derives from the others. */
const NO_CLAIM = [
  "status",
  "converged",
  "steps",
  "peakAt",
  "growth",
  "failures",
  "refuted",
  "withdrawn",
  "unavailable",
];
/** Version 1 stored these as computed, with no allowance for rounding. */
const ROUNDED_ONCE = ["flowBalance", "maximumPrinciple", "labelError"];
const ROUNDING = 1e-9;

type Node = Record<string, unknown>;

/** The places, such as "flows.z+", of the brackets that are still open, by the query's row. */
export type OpenBrackets = Map<number, string[]>;

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null;
const isBracket = (value: unknown): value is Bracket & Node => isNode(value) && "lower" in value && "upper" in value;
const endsOf = ({ lower, upper }: Bracket): [number, number] => [lower ?? -Infinity, upper ?? Infinity];

function standingOf(stored: Bracket, fresh: Bracket, isPlainNumber: boolean): "confirmed" | "refuted" | "open" {
  const [[lower, upper], [freshLower, freshUpper]] = [endsOf(stored), endsOf(fresh)];
  const slack = isPlainNumber ? ROUNDING * Math.max(Math.abs(lower), 1) : 0;
  if (lower > upper || upper + slack < freshLower || freshUpper < lower - slack) return "refuted";
  return isPlainNumber || (isAtMost(lower, freshLower) && isAtMost(freshUpper, upper)) ? "confirmed" : "open";
}

/** But for the last digits, which may differ between machines, and for the allowance for underflow around 0. */
const isAtMost = (a: number, b: number) => a <= b || a - b < 1e-14 * Math.min(Math.abs(a), Math.abs(b)) + 1e-290;

/** Holds the queries of a stored card against those of one or more runs. */
export class BracketComparison {
  /** The brackets that no run has computed, such as a plug-in's. */
  readonly uncomputed = new Set<string>();
  readonly #card: Card;
  readonly #findings: Findings;
  /** The quantities that had another meaning in the card's release. */
  readonly #redefined: string[];

  constructor(card: Card, findings: Findings) {
    this.#card = card;
    this.#findings = findings;
    this.#redefined = card.schemaVersion === 1 && card.problem?.given?.reaction ? ["flowBalance"] : [];
  }

  /** Compares everything, with a run that had the card's own options. */
  compare(fresh: Query[]): OpenBrackets {
    const { queries } = this.#card;
    const open: OpenBrackets = new Map();
    if (fresh.length !== queries.length) {
      this.#findings.fault(`The card has ${queries.length} queries, but its inputs give ${fresh.length}.`);
      return open;
    }
    for (let row = 0, rows = queries.length; row < rows && !this.#findings.isFull; row++) {
      const [stored, computed] = [queries[row], fresh[row]];
      const places: string[] = [];
      if (this.#card.schemaVersion > 1 && !stored.failed !== !computed.failed) {
        this.#refute(stored, "failed", stored.failed, computed.failed);
      } else this.#walk(stored, stored, computed, "", places);
      if (places.length > 0) open.set(row, places);
    }
    return open;
  }

  /** Compares what is open with a run that refined further, and returns what is still open. */
  settle(open: OpenBrackets, refined: Query[]): OpenBrackets {
    const first = fieldReader<number>(refined, "index")(0) as number;
    const stillOpen: OpenBrackets = new Map();
    for (const [row, places] of open) {
      const stored = this.#card.queries[row];
      const [claimed, computed] = [stored, refined[stored.index - first]].map((query) => bracketsIn(query));
      const left = places.filter((place) => {
        const [claim, bracket] = [claimed.get(place) as Bracket, computed.get(place)];
        const standing = bracket ? standingOf(claim, bracket, false) : "open";
        if (standing === "refuted") this.#refute(stored, place, endsOf(claim), bracket && endsOf(bracket));
        return standing === "open";
      });
      if (left.length > 0) stillOpen.set(row, left);
    }
    return stillOpen;
  }

  #walk(query: Query, stored: Node, fresh: Node, prefix: string, open: string[]): void {
    for (const key in stored) {
      if (key === "lower" || key === "upper" || key === "failed" || NO_CLAIM.includes(key)) continue;
      const [claim, computed, place] = [stored[key], fresh[key], prefix + key];
      if (isNode(claim)) {
        if (!isNode(computed) || this.#redefined.includes(place)) {
          this.uncomputed.add(place);
          continue;
        }
        if (isBracket(claim) && isBracket(computed)) {
          const isPlainNumber = claim.lower === claim.upper && this.#isRoundedOnce(place);
          const standing = standingOf(claim, computed, isPlainNumber);
          if (standing === "open") open.push(place);
          if (standing === "refuted") this.#refute(query, place, endsOf(claim), endsOf(computed));
        }
        this.#walk(query, claim, computed, `${place}.`, open);
      } else if (key === "trustedUntil" && computed === undefined) {
        // Its only limits may be those of a plug-in that was not run.
        this.uncomputed.add(place);
      } else if (key === "trustedUntil" ? !((claim as number) <= (computed as number)) : !isNear(claim, computed)) {
        this.#refute(query, place, claim, computed);
      }
    }
    if (prefix === "calibrated." && fresh.outOfRange && !("outOfRange" in stored)) {
      this.#refute(query, "calibrated.outOfRange", undefined, true);
    }
  }

  #isRoundedOnce(place: string): boolean {
    return place === "labelError" || (this.#card.schemaVersion === 1 && ROUNDED_ONCE.includes(place));
  }

  #refute({ index }: Query, place: string, claim: unknown, computed: unknown): void {
    const words = (value: unknown) => (Array.isArray(value) ? `${value[0]} to ${value[1]}` : shown(value));
    this.#findings.fault(
      `Query ${index}: ${place} is ${words(claim)} on the card, but the inputs give ${words(computed)}.`,
    );
  }
}

function bracketsIn(node: Node, prefix = "", found = new Map<string, Bracket>()): Map<string, Bracket> {
  for (const [key, value] of Object.entries(node)) {
    if (isBracket(value)) found.set(prefix + key, value);
    if (isNode(value)) bracketsIn(value, `${prefix}${key}.`, found);
  }
  return found;
}
