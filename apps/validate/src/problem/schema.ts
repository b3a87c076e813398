// Used at build time only. Each description completes "KEY must be ...", in editors and in our messages.
import { SCHEMES } from "@rb/fv-operators";
import Type, { type TSchema } from "typebox";

const strict = (description: string) => ({ additionalProperties: false, description });
const optional = <Keys extends Record<string, TSchema>>(keys: Keys) => Type.Partial(Type.Object(keys)).properties;
const whole = (minimum: number) => Type.Integer({ minimum, description: `a whole number of ${minimum} or more` });
const perAxis = (item: TSchema, description: string) => Type.Array(item, { minItems: 1, maxItems: 3, description });

const value = Type.Ref("#/$defs/value");
const ref = Type.Ref("#/$defs/ref");
const side = Type.Ref("#/$defs/side");
const file = Type.String({ pattern: "\\S", description: '"file" or "file:key"' });
const length = Type.Number({ exclusiveMinimum: 0, description: "a positive number" });

const refWithOptions = Type.Object(
  {
    from: file,
    ...optional({
      channel: whole(0),
      shape: perAxis(whole(1), "the shape of one sample, such as [29, 29]"),
      axes: Type.String({ pattern: "^[xyz]{1,3}$", description: 'the stored order of the axes, such as "yx"' }),
      stride: whole(1),
      levels: Type.Array(Type.Number({ description: "a number" }), {
        minItems: 2,
        maxItems: 2,
        description: "the two values that false and true stand for, such as [3, 12]",
      }),
      scale: value,
      offset: value,
    }),
  },
  strict('{ "from": "file:key" } with options'),
);

const onlyThese = (...keys: string[]) => ({
  required: keys,
  properties: Object.fromEntries(keys.map((key) => [key, true])),
  maxProperties: keys.length,
});

const $defs = {
  ref: Type.Union([file, refWithOptions], { description: '"file", "file:key" or { "from": "file:key" }' }),
  value: Type.Union([Type.Number(), file, refWithOptions], {
    description: 'a finite number, "file", "file:key" or { "from": "file:key" }',
  }),
  side: Type.Object(optional({ value, inflow: value, h: value, ambient: value }), {
    ...strict('one of { "value": v }, { "inflow": q } and { "h": h, "ambient": v }'),
    anyOf: [onlyThese("value"), onlyThese("inflow"), onlyThese("h", "ambient")],
  }),
};

const grid = Type.Object(
  optional({
    size: perAxis(length, "a list of 1 to 3 lengths"),
    widths: perAxis(
      Type.Array(length, { minItems: 1, description: "the list of cell widths along one axis" }),
      "a list of cell widths for each of 1 to 3 axes",
    ),
  }),
  { ...strict('either { "size": [lx, ly] } or { "widths": [[...], [...]] }'), minProperties: 1, maxProperties: 1 },
);

const limit = Type.Union([Type.Number(), Type.String()], { description: 'a number, or a percentage such as "5%"' });

export const problemSchema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: "rb problem file: -div(k grad u) + reaction u = source",
  ...Type.Object(
    optional({
      $schema: Type.String({ description: "the place of this schema, for editors" }),
      schemaVersion: Type.Literal(1, { description: "1, the only version that this release reads" }),
      grid,
      scheme: Type.Enum([...SCHEMES], { description: `one of ${SCHEMES.join(", ")}` }),
      k: Type.Union([value, perAxis(value, "a list of 1 to 3 values")], {
        description: 'a number, "file:key", or a list with one of these for each axis',
      }),
      source: value,
      reaction: value,
      boundary: Type.Object(
        optional({ "x-": side, "x+": side, "y-": side, "y+": side, "z-": side, "z+": side, others: side }),
        strict('a condition for each side, such as { "x-": { "value": 0 }, "others": { "inflow": 0 } }'),
      ),
      active: ref,
      fixed: Type.Object({ where: ref, value }, strict('{ "where": mask, "value": v }')),
      prediction: value,
      truth: value,
      limits: Type.Object({}, { additionalProperties: limit, description: 'limits by name, such as { "max": 1 }' }),
    }),
    strict('a set of keys, such as { "k": "k.npy", "prediction": "u.npy" }'),
  ),
  $defs,
};
