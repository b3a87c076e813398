import type { Card, Coverage } from "@rb/trust-check";
import { formatBound, formatBracket, formatCount, formatExact, formatShare, partOfQueries } from "./numbers.js";
import { calibratedBounds, quantityNamed, spreadOf } from "./quantities.js";
import { present, type Section } from "./section.js";
import { sentence } from "./verdict.js";

export const coverageRange = (coverage: Coverage): string =>
  coverage.lower === coverage.upper ? formatShare(coverage.lower) : formatBracket(coverage, { percent: true });

export const coverageTarget = ({ target }: Coverage): string => formatExact(target, { percent: true });

function counts(coverage: Coverage): string {
  const { covered, missed, total, needed, status } = coverage;
  const open = total - covered - missed;
  return present(
    `Coverage is ${coverageRange(coverage)} against a target of ${coverageTarget(coverage)}:`,
    `${formatCount(covered)} covered, ${formatCount(missed)} missed and ${formatCount(open)} undecided.`,
    needed > 0
      ? `Fewer than ${formatCount(needed)} covered means BROKEN.`
      : "So few queries cannot refute a calibration.",
    status === "holds" && '"Holds" means not refuted.',
  ).join(" ");
}

export function calibrationSection(card: Card): Section | undefined {
  const { queries, coverage } = card;
  if (!queries.some((query) => query.calibrated)) return undefined;
  const style = quantityNamed(card, "calibrated");
  const { median, largest } = spreadOf(calibratedBounds(card));
  const outside = queries.filter((query) => query.calibrated?.outOfRange).length;
  const unknown = "Coverage cannot be tested: there is no comparable bracket on the error.";

  const paragraphs = present(
    coverage && (coverage.against === undefined ? !coverage.note && unknown : counts(coverage)),
    coverage?.note && sentence(coverage.note),
    coverage?.labelled !== undefined &&
      (coverage.lower !== coverage.upper || coverage.lower !== coverage.labelled) &&
      `By the labels, coverage is ${formatShare(coverage.labelled)}.`,
    coverage?.status !== "BROKEN" &&
      (queries.length > 1
        ? `The calibrated bound is ${formatBound(median.upper, style)} at the median and ${formatBound(largest.upper, style)} at most.`
        : `The calibrated bound is ${formatBound(largest.upper, style)}.`),
    outside > 0 &&
      `The residual lies outside the calibrated range for ${partOfQueries(outside, queries.length)}: there the bound claims nothing.`,
  );
  return { title: coverage ? `Calibration: ${coverage.status}` : "Calibration", paragraphs };
}
