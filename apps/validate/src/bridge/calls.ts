// The calls that Python can make.
import { extname } from "node:path";
import { printable, renderComparison, renderTerminal } from "@rb/card-report";
import { resolvePath } from "@rb/field-io";
import type { Card } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import type { StoredCard } from "../card-file.js";
import { readChoice, readWhole } from "../numbers.js";
import { Outputs, usesStandardOutput } from "../outputs.js";
import { REPORT_FORMATS, type ReportName } from "../report-formats.js";
import { forget, keep, resultOf, runCheck, runPrepare } from "./kept.js";
import { inPythonsWords, optionsOf, problemOf, readKeywords } from "./keywords.js";
import { numbersOf } from "./numbers.js";
import { enter, type Reference, type Request } from "./request.js";

type OnProgress = (done: number, total: number) => void;

const FORMAT_OF_SUFFIX: Record<string, ReportName> = {
  ".html": "html",
  ".htm": "html",
  ".md": "markdown",
  ".xml": "junit",
};

async function cardFor(reference: Reference, format?: string): Promise<Card> {
  return (await resultOf(reference)).card(format === "html" ? { exhibits: true } : {});
}

async function writeFile(path: string, format: ReportName, inputs: string[], render: () => Promise<Iterable<string>>) {
  const paths = { [format]: path };
  if (usesStandardOutput(paths)) throw new BadInputError(`${path} is standard output. Name a file, or print the text.`);
  await Outputs.write(paths, inputs, (outputs) => outputs.text(format, render));
}

const summaryOf = (lines: string[]) => inPythonsWords(lines.map(printable).join("\n"));

const CALLS = {
  async check(request: Request, onProgress: OnProgress) {
    const { result, prediction } = await runCheck(request, { onProgress });
    keep(request, result);
    return numbersOf(result, prediction);
  },

  async prepare(request: Request) {
    await runPrepare(request);
  },

  async worst({ result, count }: Request) {
    return (await resultOf(result)).worst(readWhole(count, "The count of the worst", 0));
  },

  async report({ result, format }: Request) {
    const name = readChoice(format, "format", ["text", "json", "html", "markdown", "junit"]);
    const card = await cardFor(result, name);
    const pieces =
      name === "text" ? [renderTerminal(card)] : await REPORT_FORMATS[name === "json" ? "out" : name].render(card);
    // As bytes, because a large card is longer than a string can be.
    const data = Buffer.concat(Array.from(pieces, (piece) => Buffer.from(piece)));
    return { shape: [data.length], data };
  },

  async save({ result, folder, path }: Request) {
    const format = FORMAT_OF_SUFFIX[extname(path).toLowerCase()] ?? "out";
    const card = await cardFor(result, format);
    const inputs = card.provenance.inputs.map((input) => input.path);
    await writeFile(resolvePath(folder, path), format, inputs, () => REPORT_FORMATS[format].render(card));
  },

  async saveDocument({ document, folder, path }: Request) {
    await writeFile(resolvePath(folder, path), "out", [], async () => [`${JSON.stringify(document, null, 2)}\n`]);
  },

  async calibrate({ folder, problem, keywords }: Request, onProgress: OnProgress) {
    const { CALIBRATE_OPTIONS, calibrate } = await import("../commands/calibrate.js");
    const { describeCalibration } = await import("../engine/calibrate.js");
    enter(folder);
    const document = await calibrate(problemOf(problem), { ...optionsOf(keywords, CALIBRATE_OPTIONS), onProgress });
    return { document, summary: summaryOf(describeCalibration(document)) };
  },

  async audit({ folder, problem, keywords }: Request) {
    const { AUDIT_OPTIONS, audit } = await import("../commands/audit.js");
    const { describeAudit } = await import("../audit-document.js");
    enter(folder);
    const document = await audit(problemOf(problem), optionsOf(keywords, AUDIT_OPTIONS));
    return { document, summary: summaryOf(describeAudit(document)) };
  },

  async compare({ folder, cards: given, keywords }: Request) {
    const { compare } = await import("../commands/compare.js");
    const cards: StoredCard[] = [];
    for (const side of given) cards.push("result" in side ? await cardFor(side.result) : side.card);
    enter(folder);
    const document = await compare(cards[0], cards[1], readKeywords(keywords, ["measure"]));
    return { document, summary: inPythonsWords(renderComparison(document).trimEnd()) };
  },
};

/** Throws `Missing` if the request refers to something that is not here, and does not say how to make it. */
export function answer(request: Request, onProgress: OnProgress): Promise<unknown> {
  for (const id of request.forget ?? []) forget(id);
  return CALLS[request.call as keyof typeof CALLS](request, onProgress);
}
