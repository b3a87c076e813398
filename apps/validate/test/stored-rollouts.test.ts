import { readArray } from "@rb/field-io";
import { verifyCard } from "@rb/trust-check";
import { calibrate, check, compare, validate, verify } from "@rb/validate";
import { expect, test } from "vitest";
import { field, stack, workspace } from "./workspace.js";

// With insulated sides and no reaction, a flat field rises by source x step / capacity in each frame.
const HEATED = {
  k: 1,
  source: 1,
  capacity: 1,
  boundary: { others: { inflow: 0 } },
  time: { step: 1, scheme: "implicit-euler" },
  initial: "first-frame",
  limits: { max: 1e-6 },
};
const SHAPE = [3, 2];
const rising = (from, shape = SHAPE) => [0, 1, 2, 3].map((frame) => field(shape, () => from + frame));
const NODES = { edges: { shape: [2, 2], data: Int32Array.of(0, 1, 1, 2) }, conductance: 1, volume: field([3]) };
const { k, boundary, ...ON_NODES } = { ...HEATED, network: NODES };

test.each([
  ["a grid", HEATED, SHAPE],
  ["a network", ON_NODES, [3]],
  ["a network, as columns", ON_NODES, [3, 1]],
])("a file for each frame is one rollout, on %s", async (_, problem, shape) => {
  const { write, folder } = workspace();
  for (const [n, frame] of rising(5, shape).entries()) write(`u_${5 * n}.npy`, frame);
  const card = await validate({ ...problem, prediction: "u_*.npy" }, { base: folder });
  expect([card.decision, card.queries.length, card.problem.time.frames]).toEqual(["APPROVED", 1, 3]);
});

test("a load may have a file for each frame", async () => {
  const { write, folder } = workspace();
  for (const n of [1, 2, 3]) {
    write(
      `q_${n}.npy`,
      field(SHAPE, () => n),
    );
  }
  const prediction = stack(...[0, 1, 3, 6].map((level) => field(SHAPE, () => level)));
  const source = { from: "q_*.npy", frames: true };
  expect((await check({ ...HEATED, source, prediction }, { base: folder })).decision).toBe("APPROVED");
});

test("one field is not taken for a flat field a frame", async () => {
  const prediction = field([3], (node) => node);
  await expect(check({ ...ON_NODES, prediction })).rejects.toThrow("too few axes for frames");
});

test("a load with a sample for each frame of the only rollout must say that they are frames", async () => {
  const source = field([3, ...SHAPE]);
  await expect(check({ ...HEATED, source, prediction: stack(...rising(0)) })).rejects.toThrow('"frames": true');
});

test.each([
  [Number.NaN, "not finite"],
  [1e30, "no-data value"],
])("%d in the first frame fails that rollout alone", async (value, cause) => {
  const spoilt = rising(0);
  spoilt[0].data[3] = value;
  const prediction = stack(stack(...rising(0)), stack(...spoilt));
  const result = await check({ ...HEATED, prediction }, { passRate: 0.5, corrected: true, frames: true });
  expect([result.decision, ...result.statuses()]).toEqual(["APPROVED", "supports", "contradicts"]);
  const { queries } = await result.card({ exhibits: true });
  expect(queries[1]).toMatchObject({ failed: expect.stringMatching(`in frame 0, .*${cause}`), trustedUntil: 0 });
});

test("a calibration names the rollout whose first frame is not finite", async () => {
  const truth = stack(...[1, 2, 3].map((from) => stack(...rising(from))));
  const prediction = { ...truth, data: truth.data.with(2 * 4 * 6, Number.NaN) };
  await expect(calibrate({ ...HEATED, prediction, truth }, { alpha: 0.4 })).rejects.toThrow("prediction, query 2");
});

test("corrected frames come out where the prediction stores time", async () => {
  const { write, run, path } = workspace();
  const stored = field([1, 2, 3, 4], (at) => (at % 4) + (at % 4 > 0 ? 0.1 * Math.sin(at) : 0));
  write("u.npy", stored);
  write("problem.json", { ...HEATED, prediction: { from: "u.npy", axes: "yxt" } });
  run("check problem.json --corrected better.npy --tolerance 1e-6");
  const { shape, data } = await readArray(path("better.npy"));
  expect(shape).toEqual(stored.shape);
  expect([...data]).toEqual([...data].map((_, at) => expect.closeTo(at % 4, 4)));
});

test("rollouts of different problems are not compared", async () => {
  const cardOf = (from, keys = {}) => validate({ ...HEATED, prediction: stack(...rising(from)), ...keys });
  const card = await cardOf(0);
  expect(card.queries[0].mean).toMatchObject({ lower: expect.closeTo(3, 6), upper: expect.closeTo(3, 6) });
  expect((await compare(card, await cardOf(0))).verdict).toBe("undecided");
  await expect(compare(card, await cardOf(1))).rejects.toThrow("the problems differ");
  await expect(compare(card, await cardOf(0, { source: 2 }))).rejects.toThrow("the problems differ");
});

test("a rollout is not trusted past the frame that breaks a limit on the error against labels", async () => {
  const labels = rising(1);
  labels[2].data.fill(30);
  const problem = { ...HEATED, prediction: stack(...rising(1)), truth: stack(...labels) };
  const card = await validate(problem, { limit: "label-error=5%", frames: true });
  expect([card.decision, card.trustedUntil, card.queries[0].trustedUntil]).toEqual(["REJECT", 1, 1]);
  expect(verifyCard(card)).toEqual([]);
});

const level = {
  name: "level",
  limits: ["first-cell"],
  measure: ({ prediction }) => ({ firstCell: prediction.data[0] }),
  check: (card, { limitCheck }) =>
    limitCheck(card, { name: "level", quantity: "firstCell", limit: card.limits["first-cell"] }),
};

test.each([
  [{ max: 1e-6, "first-cell": 2.5 }, 1],
  [{ "first-cell": 3.5 }, 2],
  [{ "first-cell": 4 }, 3],
  [{ max: 1e-6, "first-cell": 0 }, 0],
])("under a plug-in's limit, as in %j, a rollout is trusted until %d", async (limits, until) => {
  const { write, folder } = workspace();
  write("u.npy", stack(...rising(1)));
  const card = await validate({ ...HEATED, limits, prediction: `${folder}/u.npy` }, { plugin: level });
  expect([card.trustedUntil, card.queries[0].trustedUntil]).toEqual([until, until]);
  expect((await verify(card)).faults).toEqual([]);
  expect((await verify(card, { plugin: level })).faults).toEqual([]);
});

test("a rollout that diverges is not trusted past an earlier frame that breaks a plug-in's or a label's limit", async () => {
  const problem = {
    ...HEATED,
    prediction: stack(
      ...rising(1).with(
        3,
        field(SHAPE, () => Number.NaN),
      ),
    ),
  };
  const until = async (options) => (await validate(problem, options)).trustedUntil;
  expect(await until({ plugin: level })).toBe(2);
  expect(await until({ plugin: level, limit: "first-cell=2.5" })).toBe(1);
  expect(await until({ truth: stack(...rising(1).with(2, field(SHAPE))), limit: "label-error=5%" })).toBe(1);
});

test.each(["xty", "ytx", "xyt"])("corrected frames that are stored as %s are the same in a file", async (axes) => {
  const { write, path, folder } = workspace();
  write(
    "u.npy",
    field([3, 4, 5, 3], (at) => 2 + Math.sin(at)),
  );
  const problem = { ...HEATED, prediction: { from: "u.npy", axes } };
  await check(problem, { base: folder, queries: "1:", errorMap: path("e.npy") });
  const { errorMap } = await check(problem, { base: folder, queries: "1:", errorMap: true });
  expect(await readArray(path("e.npy"))).toMatchObject(errorMap);
});
