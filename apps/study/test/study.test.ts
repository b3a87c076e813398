import { expect, test } from "vitest";
import { runStudy } from "../src/study.js";
import { tables } from "../src/tables.js";

test("a small study: the models fit our sampler's inputs, the guarantee holds, and a shift shows with no labels", async () => {
  const results = await runStudy({ queries: 120, shifted: 30, splits: 500 });
  for (const [i, trainedError] of [0.038, 0.079, 0.0067].entries()) {
    const { medianError, coverage, violations, tests } = results[i];
    expect(Math.abs(medianError / trainedError - 1)).toBeLessThan(0.2);
    expect(Math.abs(coverage.mean - 0.9)).toBeLessThan(0.01);
    expect(violations).toBe(0);
    for (const { labelled, unlabelled } of tests) {
      expect(unlabelled.lower).toBeLessThanOrEqual(labelled.coverage);
      expect(unlabelled.upper).toBeGreaterThanOrEqual(labelled.coverage);
      expect(unlabelled.status).toBe(labelled.status);
    }
  }
  expect(tables(results)).toMatch(/\| FNO \| 30, contrast \{1, 20\} \| power \|.*BROKEN \|.*BROKEN \|/);
});
