import { SCHEMES, type Scheme } from "../grid/schemes.js";
import { arrangement } from "./causes/arrangement.js";
import { CAUSES } from "./causes/index.js";
import { missingLevels } from "./causes/levels.js";
import { sides } from "./causes/sides.js";
import {
  AS_GIVEN,
  bestMatch,
  FREEDOMS,
  type Freedom,
  implausibility,
  type Match,
  ROUND_OFF,
  shapeDistance,
} from "./comparison.js";
import { assumed, assuming, compareIfValid, isOnNodes, type Reading, without } from "./reading.js";
import { cheapest, sumOf } from "./reductions.js";
import type { LabelledSample } from "./sample.js";
import type { Traits } from "./traits.js";

/** The tolerance of the solves that only choose what to try next, as a share of the distance to improve on. */
const ROUGH = 2e-3;
/** Each move changes one cause, or the sides of one axis. */
const MAX_MOVES = 7;

/** A reading with the affine map of the labels that suits it best. */
export interface Explanation extends Match {
  reading: Reading;
  cost: number;
  /** The distance in shape alone. */
  closest: number;
  /** The freedom under which the reading's unknowns were fitted. */
  fittedWith: Freedom;
}

/** The same causes under each valid scheme, each with its own best numbers. */
export type Family = Explanation[];

export const best = (family: Family) => cheapest(family, ({ cost }) => cost);
const nearest = (family: Family) => cheapest(family, (explanation) => explanation.closest);
const closest = (family: Family) => nearest(family).closest;
const exact = (family: Family) => best(family).distance <= ROUND_OFF;
const bestOf = (families: Family[]) => cheapest(families, (family) => best(family).cost);

/** Only one cause is fitted at a time: the last that has numbers. */
const estimatorOf = ({ changes }: Reading) => [...changes.keys()].findLast(({ estimate }) => estimate)?.estimate;

/** Looks for the readings under which some samples' labels are the solution. */
export class Search {
  constructor(
    private readonly samples: LabelledSample[],
    private readonly traits: Traits,
    private readonly freedoms = FREEDOMS,
  ) {}

  /** The most plausible causes, given the family of the problem as declared. */
  explain(declared: Family): Family {
    if (exact(declared)) return declared;
    const moved = this.descend(declared);
    const families = [declared, ...moved];
    const bases = [declared, ...moved.slice(-1)].sort((a, b) => best(a).cost - best(b).cost);
    const isSettled = () => families.some((family) => exact(family) && best(family).freedom === AS_GIVEN);
    for (const base of moved.some(exact) ? bases.slice(0, 1) : bases) {
      for (const trial of this.proposals(nearest(base).reading, true)) {
        if (isSettled()) break;
        const [first] = this.fit(trial);
        // The scheme may be wrong too, so a cause that only shows promise is tried under the others.
        if (
          first &&
          (first.closest < 0.95 * closest(base) || first.cost < best(base).cost + 0.5 || this.isLinear(trial))
        )
          families.push(this.underEveryScheme(first));
      }
    }
    // A wrong number can hide a smaller cause.
    const leader = bestOf(families);
    if (!exact(leader) && leader !== declared && !moved.includes(leader)) families.push(...this.descend(leader));
    return this.pruned(bestOf(families));
  }

  /** The reading under each scheme, or nothing if it is not valid. */
  familyOf(reading: Reading): Family {
    const [first] = this.fit(reading);
    return first ? this.underEveryScheme(first) : [];
  }

  /** A source takes only three solves to fit, so it is always worth every scheme. */
  private isLinear({ changes }: Reading): boolean {
    return [...changes].some(([cause, value]) => cause.estimate && typeof value === "number");
  }

  private proposals(reading: Reading, fitted: boolean): Reading[] {
    return CAUSES.filter(({ estimate }) => Boolean(estimate) === fitted).flatMap((cause) => {
      const values = cause.propose(this.samples[0], this.traits, assumed(reading, cause));
      return values.map((value) => assuming(reading, cause, value));
    });
  }

  /** Takes the one change that brings the labels' shape nearest, for as long as there is one. */
  private descend(from: Family): Family[] {
    const path: Family[] = [];
    for (let present = from; path.length < MAX_MOVES && !exact(present); ) {
      const move = this.bestMove(nearest(present));
      const next = move ? this.familyOf(move) : [];
      if (next.length === 0 || closest(next) > 0.97 * closest(present)) break;
      path.push(next);
      present = next;
    }
    return path;
  }

  private bestMove(from: Explanation): Reading | undefined {
    const { reading, closest: present } = from;
    const undone = [...reading.changes.keys()].filter((cause) => !cause.estimate);
    const moves = [
      ...undone.map((cause) => without(reading, (other) => other === cause)),
      ...this.proposals(reading, false),
    ];
    let [found, least]: [Reading | undefined, number] = [undefined, 0.97 * present];
    for (const move of moves.filter((one) => !this.isMirrored(one)).flatMap((one) => withFreshLevels(one, reading))) {
      for (const trial of layoutsFor(move, reading, this.traits)) {
        const distance = this.roughly(trial, from);
        // In a symmetric problem several moves fit alike, and the simplest comes first.
        if (distance < least) [found, least] = [trial, distance - 0.02 * present];
      }
      if (least <= 0) break;
    }
    return found;
  }

  /** Whether an arrangement only mirrors another reading that is tried. */
  private isMirrored(reading: Reading): boolean {
    const { keys = [], flips = [] } = assumed(reading, arrangement) ?? {};
    if (keys.length === 0 || !this.traits.symmetric || !reading.endpoint) return false;
    const hasOddSides = reading.changes.has(sides);
    if (!hasOddSides && this.traits.endsOnWall) return false;
    return keys.length > 1 || (!hasOddSides && keys[0] !== (flips.length > 0 ? "k" : "truth"));
  }

  private roughly(reading: Reading, { closest: present, spread }: Explanation): number {
    const comparisons = compareIfValid(this.samples, reading, ROUGH * present * spread);
    return comparisons ? shapeDistance(comparisons) : Infinity;
  }

  /** A cause may have led to the others only by chance, and they may fit as well without it. */
  private pruned(family: Family): Family {
    const { reading, cost } = best(family);
    for (const cause of reading.changes.size > 1 ? reading.changes.keys() : []) {
      const [simpler] = this.fit(without(reading, (other) => other === cause));
      if (simpler?.cost < cost) return this.pruned(this.underEveryScheme(simpler));
    }
    return family;
  }

  /** The reading with its unknowns fitted, or nothing if it is not valid. */
  private fit(reading: Reading): Family {
    const fits = this.fitWith(reading, AS_GIVEN);
    const mayBeMisled = estimatorOf(reading) && this.freedoms.length > 1 && fits.length > 0;
    // A scale or offset on the labels misleads a fit that does not allow for it. A proportional fit frees the scale.
    for (const scale of this.traits.proportional && this.traits.scaleFree ? [false] : [false, true]) {
      if (mayBeMisled && !exact(fits)) fits.push(...this.fitWith(reading, { scale, offset: true }));
    }
    return fits.length > 0 ? [best(fits)] : [];
  }

  /** Under a wrong scheme the wrong freedom can win, so the winning scheme gets a fresh fit. */
  private underEveryScheme(first: Explanation): Family {
    const family = this.alongside(first);
    const leader = best(family);
    if (leader === first || !estimatorOf(leader.reading) || exact(family)) return family;
    const [again] = this.fit(leader.reading);
    return again?.cost < leader.cost - 0.1 ? this.alongside(again) : family;
  }

  private alongside(first: Explanation): Family {
    const { reading, fittedWith } = first;
    const endpoint = first.distance <= ROUND_OFF ? reading.endpoint : this.endpointFor(first);
    const others = SCHEMES.flatMap((scheme) => {
      const other = under({ ...reading, endpoint }, scheme);
      const isSame = scheme === reading.scheme;
      if (isSame && other.endpoint === reading.endpoint) return [];
      const fits = [...new Set([AS_GIVEN, fittedWith])].flatMap((freedom) => this.fitWith(other, freedom));
      return fits.length > 0 ? [best(fits)] : [];
    });
    return [first, ...others];
  }

  /** Whether the labels look more like nodes with the far wall than without it. */
  private endpointFor(from: Explanation): boolean {
    const [kept, dropped] = [true, false].map((endpoint) =>
      this.roughly({ ...from.reading, scheme: "node-harmonic", endpoint }, from),
    );
    return kept <= 1.1 * dropped;
  }

  private fitWith(guess: Reading, fittedWith: Freedom): Family {
    const reading = estimatorOf(guess)?.(this.samples, guess, fittedWith, this.traits) ?? guess;
    const comparisons = compareIfValid(this.samples, reading);
    if (!comparisons) return [];
    const chosen = bestMatch(comparisons, this.freedoms);
    const cost = implausibility(
      chosen,
      sumOf([...reading.changes.keys()], (cause) => cause.cost),
    );
    return [{ ...chosen, reading, cost, closest: shapeDistance(comparisons), fittedWith }];
  }
}

/** Only a node scheme can lack its far wall. */
function under(reading: Reading, scheme: Scheme): Reading {
  return { ...reading, scheme, endpoint: reading.endpoint || !isOnNodes(scheme) };
}

/** The layouts to try a move under, where the present one may hide its merit. */
function layoutsFor(move: Reading, from: Reading, { endsOnWall }: Traits): Reading[] {
  const turned = assumed(move, arrangement);
  // A node scheme may have been chosen for a lopsided misfit, and does not admit every kind of side.
  if (turned === assumed(from, arrangement))
    return isOnNodes(move.scheme) ? [move, under(move, "cell-harmonic")] : [move];
  // Flipped labels lack the near wall and not the far one, which no layout fits.
  const mayLackWall = endsOnWall && move.endpoint && turned?.keys.includes("truth");
  return mayLackWall ? [move, { ...move, scheme: "node-harmonic", endpoint: false }] : [move];
}

/** Levels that were fitted to misplaced labels say nothing, not even which of the two is the higher. */
function withFreshLevels(move: Reading, from: Reading): Reading[] {
  const levels = assumed(move, missingLevels);
  if (!levels || assumed(from, arrangement) || !assumed(move, arrangement)) return [move];
  const mean = Math.sqrt(levels.values[0] * levels.values[1]);
  return [2, 1 / 2].map((ratio) => assuming(move, missingLevels, { ...levels, values: [mean / ratio, mean * ratio] }));
}
