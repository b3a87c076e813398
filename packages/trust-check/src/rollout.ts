import { statusOf, toBracket } from "./bracket.js";
import { type Aspect, outputOf, outputQuantity, type Rule, ruleOf } from "./measures.js";
import { bracketColumns, bracketReader, hasQuantity } from "./quantity.js";
import { type FrameInput, type QueryInput, toFrame } from "./query.js";
import type { Bracket, Card, Frame } from "./schema.js";
import { decidingLimits, leadingQuantity } from "./worst.js";

/** A rollout's brackets of these names hold the largest value over its frames. */
const OVER_FRAMES = ["l2", "relativeL2", "max", "peak"];
const ASPECTS: Aspect[] = ["error", "relativeError", "smallest", "largest"];

const isOfFrames = ({ quantity }: Rule) => OVER_FRAMES.includes(quantity) || outputOf(quantity) !== undefined;

/** The largest value over the frames, or the smallest. In a rollout that is cut short, the rest could be anything. */
function extreme(frames: Frame[], quantity: string, cutShort: boolean): Bracket {
  const smallest = outputOf(quantity)?.aspect === "smallest";
  const sign = smallest ? -1 : 1;
  const read = bracketReader(frames, quantity);
  let lower = -Infinity;
  let upper = -Infinity;
  let predicted = -Infinity;
  for (let row = 0; row < frames.length; row++) {
    const bracket = read(row);
    lower = Math.max(lower, sign * (bracket?.lower ?? -Infinity));
    upper = Math.max(upper, sign * (bracket?.upper ?? Infinity));
    predicted = Math.max(predicted, sign * (bracket?.predicted ?? Number.NaN));
  }
  return toBracket({
    lower: cutShort && smallest ? null : sign * lower,
    upper: cutShort && !smallest ? null : sign * upper,
    predicted: sign * predicted,
  });
}

/** The first frame that is not proven within every limit, or -1. */
function firstUnproven(frames: Frame[], rules: Rule[]): number {
  const readers = rules.map(({ quantity }) => bracketReader(frames, quantity));
  return frames.findIndex((_, row) =>
    rules.some(({ limit, atLeast }, i) => statusOf(readers[i](row), limit, atLeast) !== "supports"),
  );
}

/**
 * The keys of a query that follow from its frames: its brackets, its outputs and, under limits, `trustedUntil`.
 * For a rollout that diverged, give the frames before that and the cause.
 */
export function rolloutOf(inputs: readonly FrameInput[], limits: Record<string, number>, failed?: string): QueryInput {
  const frames = inputs.map(toFrame);
  const cutShort = failed !== undefined;
  const query: QueryInput = cutShort ? { failed } : {};
  for (const quantity of OVER_FRAMES) {
    if (hasQuantity(frames, quantity)) query[quantity] = extreme(frames, quantity, cutShort);
  }

  const last = Object.entries(frames.at(-1)?.outputs ?? {});
  const overFrames = (name: string) =>
    Object.fromEntries(ASPECTS.map((aspect) => [aspect, extreme(frames, outputQuantity(name, aspect), cutShort)]));
  if (last.length > 0)
    query.outputs = Object.fromEntries(last.map(([name, value]) => [name, { ...value, ...overFrames(name) }]));

  const outputs = last.map(([name]) => name);
  const rules = Object.entries(limits)
    .map(([name, limit]) => ruleOf(name, limit, outputs))
    .filter(isOfFrames);
  if (rules.length > 0) {
    const end = firstUnproven(frames, rules);
    query.trustedUntil = frames[(end < 0 ? frames.length : end) - 1]?.time ?? 0;
  }
  return query;
}

/** The frame to look at: the furthest over the first limit that the rollout breaks, or else that of the largest error. */
export function worstFrame(card: Card, inputs: readonly FrameInput[]): number {
  const frames = inputs.map(toFrame);
  const broken = decidingLimits(card).find((rule) => isOfFrames(rule) && firstUnproven(frames, [rule]) >= 0);
  const fallback = [leadingQuantity(card) ?? "", ...OVER_FRAMES].find((quantity) => hasQuantity(frames, quantity));
  const { lower, upper } = bracketColumns(frames, broken?.quantity ?? fallback ?? "");
  const reach = broken?.atLeast ? lower.map((end) => -end) : upper;
  return reach.reduce((worst, value, row) => (value > reach[worst] ? row : worst), 0);
}
