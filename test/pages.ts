// Reads the manual's pages, and runs their examples by the rules of docs/architecture.md.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { run, scratchFolder, TOOLS } from "./scratch.js";
import { filesIn, ROOT, WORKSPACES } from "./workspaces.js";

export const PAGES = [
  "README.md",
  ...WORKSPACES.map(({ folder }) => `${folder}/README.md`),
  ...filesIn("docs", /\.md$/),
  ...filesIn("examples", /\.md$/),
].filter((page) => existsSync(join(ROOT, page)));

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8");

/** The Markdown tokens of these types, those inside lists, quotes and tables too. */
export function tokensOf(markdown, ...types) {
  const found = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

const RUNNERS = {
  js: (text) => [process.execPath, "--input-type=module", "--eval", text],
  sh: (text) => ["bash", "-e", "-c", text],
};
// An example under another name of these languages would silently go unrun.
const ALIASES = ["javascript", "mjs", "bash", "shell", "console"];

function blocksOf(markdown) {
  return tokensOf(markdown, "code").map(({ lang = "", text }) => {
    const [language, ...words] = lang.split(/\s+/);
    const { file, exit = 0, norun, output, ...unknown } = Object.fromEntries(words.map(splitOption));
    if (ALIASES.includes(language) || Object.keys(unknown).length > 0)
      throw new Error(`Unknown kind of block: ${lang}`);
    return { language, text, file, status: Number(exit), output, runs: language in RUNNERS && !file && !norun };
  });
}

function splitOption(word) {
  const [name, value = true] = word.split("=");
  return [name, value];
}

export const hasExamples = (markdown) => blocksOf(markdown).some(({ runs }) => runs);

const linesOf = (text) => text.split("\n").map((line) => line.trim().replace(/\s+/g, " "));

function checkResults(code, printed) {
  const lines = linesOf(printed);
  let next = 0;
  for (const [, result] of code.matchAll(/\/\/ => (.*)/g)) {
    const [wanted] = linesOf(result);
    next = 1 + lines.findIndex((line, index) => index >= next && line.startsWith(wanted));
    if (next === 0) throw new Error(`${code}\ndid not print "${wanted}" in its turn, but:\n${printed}`);
  }
}

function checkOutput(text, printed) {
  if (printed === undefined) throw new Error(`This output does not follow an example that runs:\n${text}`);
  const lines = linesOf(printed);
  const missing = linesOf(text).filter((wanted) => !lines.some((line) => line.includes(wanted)));
  if (missing.length > 0) throw new Error(`The output lacks:\n${missing.join("\n")}\n\nIt is:\n${printed}`);
}

/** Runs a page's blocks in order, in one scratch folder, and throws at the first that does not do as it says. */
export async function runExamples(markdown) {
  const folder = scratchFolder();
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/@rb"), join(folder, "node_modules/@rb"), "junction");

  let printed: string | undefined;
  for (const { language, text, file, status, output, runs } of blocksOf(markdown)) {
    if (output) checkOutput(text, printed);
    printed = undefined;
    if (file) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), `${text}\n`);
    } else if (runs) {
      const { stdout, stderr } = await run(folder, RUNNERS[language](text), { status, path: [TOOLS] });
      printed = `${stdout}\n${stderr}`;
      if (language === "js") checkResults(text, stdout);
    }
  }
}
