import { judge } from "./limit-check.js";
import type { Check, Query } from "./schema.js";
import { checkFault } from "./validate.js";

export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown);
  } catch {
    return "an exception that cannot be printed";
  }
}

/** What stands in for a check that could not be made. Nobody knows what it would have found, so it is critical. */
export function failedCheck(name: unknown, error: string): Check {
  const shown = typeof name === "string" && name.trim() ? name : "unnamed check";
  return { name: shown, basis: "guaranteed", status: "inconclusive", critical: true, error };
}

/** A private copy of the check if it is well formed and agrees with its own evidence; otherwise a failed check. */
export function admitCheck(value: unknown, queries: Query[], fallbackName?: string): Check {
  try {
    // Judged before the copy too, in which a NaN would pass for null, and a function for an absent key.
    const copy: Check = JSON.parse(JSON.stringify(value) ?? "null");
    const fault = checkFault(value) ?? checkFault(copy);
    if (fault) return failedCheck(fallbackName ?? copy?.name, fault);

    const check = { ...copy, critical: copy.critical ?? false };
    if (!check.evidence) return check;
    const { status, evidence } = judge(check.evidence, queries);
    if (status === check.status) return { ...check, evidence };
    return failedCheck(check.name, `its status is ${check.status}, but its evidence gives ${status}`);
  } catch (thrown) {
    return failedCheck(fallbackName, messageOf(thrown));
  }
}
