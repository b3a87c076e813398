import { closest, distance } from "fastest-levenshtein";

/** A fault in what the user gave. The message names the place and the remedy. */
export class BadInputError extends Error {
  override readonly name = "BadInputError";
  readonly code = "RB_BAD_INPUT";
}

/** True for the bad-input errors of every rb package. */
export function isBadInput(error: unknown): error is Error & { field?: string } {
  return error instanceof Error && "code" in error && error.code === "RB_BAD_INPUT";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `action`, and puts `place` before the message of any bad input that it finds. */
export function within<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw isBadInput(error) ? new BadInputError(`${place}: ${error.message}`) : error;
  }
}

/** The remedy for a word that is none of `choices`: the nearest of them, if one is near, and the whole list. */
export function suggest(word: string, choices: readonly string[]): string {
  const typed = word.toLowerCase();
  const nearest = closest(typed, choices);
  const isNear = distance(typed, nearest) <= Math.max(1, word.length / 2);
  return `${isNear ? `Did you mean "${nearest}"? ` : ""}The choices are ${choices.join(", ")}.`;
}
