import { ConformalInputError, record, refuse } from "./input.js";

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

/** What a calibration was made for, such as grid, scheme, residual and model. Undefined or null means not known. */
export type Context = { readonly [key: string]: Json | undefined };

/** JSON with sorted keys, so that equal values give equal text. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (key, inner) => {
    if (typeof inner === "number" && !Number.isFinite(inner)) refuse(`"${key}" in the context`, "finite", inner);
    if (ArrayBuffer.isView(inner)) return Array.from(inner as Float64Array);
    if (typeof inner !== "object" || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

export function copyContext(context: unknown): Context {
  return JSON.parse(canonical(record("context", context)));
}

/** Refuses `used` when it differs from `made` in a key that both know. */
export function assertSameContext(made: Context, used: Context): void {
  const shown = (text: string) => (text.length > 120 ? `${text.slice(0, 120)}...` : text);
  const differences = Object.entries(record("context", used)).flatMap(([key, value]) => {
    if (!Object.hasOwn(made, key) || made[key] === null || value === null || value === undefined) return [];
    const [before, now] = [canonical(made[key]), canonical(value)];
    return before === now ? [] : [`${key} ${shown(before)}, not ${shown(now)}`];
  });
  if (differences.length === 0) return;
  throw new ConformalInputError(
    `the calibration was made for ${differences.join(", and for ")}: calibrate again on queries like these`,
  );
}
