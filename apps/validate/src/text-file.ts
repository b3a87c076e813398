import { readFileSync } from "node:fs";
import { BadInputError, messageOf } from "./bad-input.js";

/** `what` names the file's role in messages, such as "problem file". */
export function readText(path: string, what: string): string {
  try {
    const text = new TextDecoder().decode(readFileSync(path));
    if (text.includes("\0")) throw new Error("it is binary, or UTF-16 text. Save it as UTF-8.");
    return text;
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
