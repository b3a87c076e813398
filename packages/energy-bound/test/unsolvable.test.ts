import { createProblem, errorAgainst, solve } from "@rb/fv-operators";
import { expect, test } from "vitest";
import { fieldOf } from "./exact/cases.js";

test.each([1e40, 1e118])("solve is right or refuses, where islands conduct %d times as well", (contrast) => {
  for (let seed = 1; seed <= 8; seed++) {
    const problemWith = (ratio) =>
      createProblem({
        k: fieldOf([24, 24], (i) => 1e-59 * (Math.sin((i + 576 * seed) ** 2) > 0.3 ? ratio : 1)),
        source: 1,
      });
    // The islands are already as good as perfect conductors.
    const near = problemWith(1e9);
    let found: ReturnType<typeof solve>;
    try {
      found = solve(problemWith(contrast));
    } catch (error) {
      expect(error.message).toMatch("did not converge");
      continue;
    }
    expect(errorAgainst(near, found, solve(near)).relativeL2, `seed ${seed}`).toBeLessThan(1e-3);
  }
});
