// The module itself is written into dist/ by scripts/compile-schema.js.
import type { ErrorObject } from "ajv";
import type { Card, Check } from "./schema.js";

interface Validator<T> {
  (value: unknown): value is T;
  errors: ErrorObject[];
}

export const isCard: Validator<Card>;
export const isCheck: Validator<Check>;
