import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { slug } from "github-slugger";
import { describe, expect, test } from "vitest";
import { hasExamples, PAGES, readPage, runExamples, tokensOf } from "./pages.js";
import { PUBLISHED, ROOT } from "./workspaces.js";

function resolves(page, href) {
  const [path, anchor] = decodeURI(href).split("#");
  const target = path ? posix.join(posix.dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || tokensOf(readPage(target), "heading").some(({ text }) => slug(text) === anchor);
}

describe.each(PAGES)("%s", (page) => {
  const markdown = readPage(page);

  if (hasExamples(markdown)) test("its examples do as they say", () => runExamples(markdown));

  test("its links lead somewhere", () => {
    const links = tokensOf(markdown, "link", "image").map(({ href }) => href);
    expect(links.filter((href) => !URL.canParse(href) && !resolves(page, href))).toEqual([]);
  });
});

test.each(["README.md", ...PUBLISHED.map(({ folder }) => `${folder}/README.md`)])("%s has an example", (page) => {
  expect(hasExamples(readPage(page))).toBe(true);
});

const block = (kind, text) => `\`\`\`${kind}\n${text}\n\`\`\`\n`;

test.each([
  ["a wrong result", block("js", "console.log(1 + 1); // => 3"), 'did not print "3"'],
  ["results out of turn", block("js", "console.log(1); // => 2\nconsole.log(2); // => 1"), 'did not print "1"'],
  ["a failing command", block("sh", "false\ntrue"), "ended with 1, not 0"],
  ["a command that should fail", block("sh exit=1", "true"), "ended with 0, not 1"],
  ["wrong output", block("sh", "echo yes") + block("text output", "no"), "The output lacks:\nno"],
  ["output of nothing", block("sh norun", "echo yes") + block("text output", "yes"), "does not follow"],
  ["a block that would go unrun", block("bash", "false"), "Unknown kind of block"],
])("a page with %s fails", (_, markdown, message) => expect(runExamples(markdown)).rejects.toThrow(message));
