import { readFileSync } from "node:fs";
import { BadInputError, messageOf } from "./bad-input.js";

/** `what` names the file's role in messages, such as "problem file". */
export function readText(path: string, what: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new BadInputError(`Cannot read the ${what} ${path}: ${messageOf(error)}`);
  }
}

export function readJson(path: string, what: string): unknown {
  const text = readText(path, what);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new BadInputError(`${path} is no ${what}, as it is not valid JSON: ${messageOf(error)}`);
  }
}
