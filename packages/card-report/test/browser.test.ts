import { renderJUnit } from "@rb/card-report";
import { renderHtml } from "@rb/card-report/html";
import { expect, test } from "vitest";
import { withChromium } from "../../../test/chromium.js";
import { around, brokenCard, cardOf, exhibitOf, markupCard, queriesOf } from "./cards.js";

const newPage = withChromium();

async function open(card, width) {
  const { page, complaints } = await newPage({ viewport: { width, height: 800 } });
  await page.setContent(renderHtml(card));
  return { page, complaints };
}

const continuumCard = () =>
  cardOf({
    queries: queriesOf(1, () => ({ continuum: { energy: around(0.01), grid: around(0.009) } })),
    limits: { "relative-l2": 0.005 },
    exhibits: [exhibitOf(0, [24, 20, 12])],
  });

test.each([
  { make: () => brokenCard(2000), width: 1200, decision: "APPROVED", charts: 3 },
  { make: () => brokenCard(2000), width: 340, decision: "APPROVED", charts: 3 },
  { make: continuumCard, width: 340, decision: "REJECT", charts: 2 },
])("a $decision report opens cleanly and fits $width pixels", async ({ make, width, decision, charts }) => {
  const { page, complaints } = await open(await make(), width);
  expect(await page.textContent("main > :first-child h1")).toBe(decision);
  expect(await page.locator(".chart svg:visible").count()).toBe(charts);
  expect(await page.$$eval("img", (images) => images.map((image) => image.naturalWidth > 0))).toEqual([
    true,
    true,
    true,
  ]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  expect(complaints).toEqual([]);
});

test("the HTML and XML parsers read a user's markup as text", async () => {
  const card = await markupCard();
  const { page, complaints } = await open(card, 1200);
  const text = "</script><img src=x onerror=alert(1)> ]]> a|b \\u001b[31m";
  expect(await page.textContent(".verdict")).toContain(text);
  expect(await page.locator("script, [onerror], a").count()).toBe(0);
  expect(complaints).toEqual([]);

  const messages = await page.evaluate((xml) => {
    const parsed = new DOMParser().parseFromString(xml, "text/xml");
    return [...parsed.querySelectorAll("error, parsererror")].map((node) => node.getAttribute("message"));
  }, renderJUnit(card));
  expect(messages).toEqual([expect.stringContaining(text)]);
});
