// Control characters, overrides of the writing direction, and what XML forbids.
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

/** The text on one line, with each character that could act on a terminal or a parser spelt out as `\u001b` is. */
export function printable(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, " ")
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
