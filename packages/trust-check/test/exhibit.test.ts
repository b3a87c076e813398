import { createExhibit } from "@rb/trust-check";
import { expect, test } from "vitest";

const levels = (picture) => [...Buffer.from(picture.pixels, "base64")];

test("x runs across and y up, and inactive cells are blank", () => {
  const field = { shape: [3, 2], data: [0, 1, 2, 1e30, 4, 2] };
  const active = { shape: [3, 2], data: [1, 1, 1, 0, 1, 1] };
  const [picture] = createExhibit(0, [{ name: "u", field }], { active }).pictures;
  expect(picture).toMatchObject({ width: 3, height: 2, min: 0, max: 4, scale: "linear" });
  expect(levels(picture)).toEqual([65, 0, 128, 1, 128, 255]);
});

test("a 3-D field is cut through its largest error, which shrinking keeps", () => {
  const data = new Float64Array(200 * 5 * 100);
  data[(199 * 5 + 3) * 100 + 99] = -7;
  const exhibit = createExhibit(4, [{ name: "error", field: { shape: [200, 5, 100], data }, signed: true }]);
  expect(exhibit).toMatchObject({ index: 4, axes: ["x", "z"], slice: "y index 3 of 0 to 4" });
  expect(exhibit.pictures[0]).toMatchObject({ width: 64, height: 32, min: -7, max: 7 });
  expect(levels(exhibit.pictures[0]).indexOf(1)).toBe(63);
});

test("a high contrast gets a log scale", () => {
  const { axes, pictures } = createExhibit(0, [{ name: "k", field: { shape: [3], data: [1, 1e3, 1e6] } }]);
  expect([axes, pictures[0].scale, levels(pictures[0])]).toEqual([["x"], "log", [1, 128, 255]]);
});

test("a smooth field that nears zero at a wall stays linear", () => {
  const field = { shape: [5], data: [1e-4, 0.7, 1, 0.7, 1e-4] };
  expect(createExhibit(0, [{ name: "u", field }]).pictures[0].scale).toBe("linear");
});

test("fields of different shapes are refused", () => {
  const inputs = [[2], [1, 2]].map((shape) => ({ name: "u", field: { shape, data: [1, 2] } }));
  expect(() => createExhibit(0, inputs)).toThrow("2, 1 x 2");
});
