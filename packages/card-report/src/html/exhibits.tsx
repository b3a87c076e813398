import { bracketOf, type Card, type Exhibit, fieldReader, findRow, type Picture } from "@rb/trust-check";
import type { VNode } from "preact";
import { formatBracket, formatNumber, formatValue } from "../numbers.js";
import { printable } from "../printable.js";
import { askedQuantities, labelWithUnit } from "../quantities.js";
import { present, queryBadge } from "../section.js";
import { Drawing, Pill } from "./blocks.js";
import { type Drawn, drawPicture, hasBlanks, isStretched, MARKS } from "./picture.js";

/** The range of the values, with enough digits to tell its ends apart. */
function rangeOf({ min, max, scale }: Picture): string {
  const spare = max > min ? Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min)) : 0;
  const [least, most] = [min, max].map((end) => formatNumber(end, {}, Math.min(10, 3 + Math.max(0, Math.ceil(spare)))));
  if (min === max) return `${least} throughout`;
  return scale === "signed" ? `up to ${most} in size` : `${least} to ${most}${scale === "log" ? ", log scale" : ""}`;
}

function Heading({ card, index }: { card: Card; index: number }): VNode {
  const indexAt = fieldReader(card.queries, "index");
  const query = card.queries[findRow(card.queries, (row) => indexAt(row) === index)];
  const values = askedQuantities(card)
    .slice(0, 3)
    .flatMap((quantity) => {
      const bracket = query && bracketOf(query, quantity.name);
      return bracket ? [`${quantity.label} ${formatBracket(bracket, quantity)}`] : [];
    });
  return (
    <h3>
      Query {index} {query && query.status !== "not_run" && <Pill {...queryBadge(query)} />}{" "}
      <small>{printable(values.join("; "))}</small>
    </h3>
  );
}

function Pictures({
  card,
  exhibit,
  first,
  drawn,
}: {
  card: Card;
  exhibit: Exhibit;
  first: boolean;
  drawn: Drawn;
}): VNode {
  const { index, slice, time, marks = [], pictures } = exhibit;
  const through = marks.length > 0 ? `, through the ${marks.map(({ name }) => name).join(" and the ")}` : "";
  const remarks = present(
    time !== undefined && `The worst frame, at time ${formatValue(time)}.`,
    slice && `Slice at ${slice}${through}.`,
    isStretched(exhibit) && "Not to scale.",
  );
  return (
    <div class="exhibit" data-query={index}>
      {first && <Heading card={card} index={index} />}
      {remarks.length > 0 && <div class="note">{printable(remarks.join(" "))}</div>}
      <div class="pictures">
        {pictures.map((picture, i) => (
          <figure>
            <figcaption>
              {printable(labelWithUnit(picture.name, picture.unit))} <small>{rangeOf(picture)}</small>
            </figcaption>
            <Drawing svg={drawPicture(exhibit, picture, i === 0, drawn)} label={picture.name} />
          </figure>
        ))}
      </div>
    </div>
  );
}

function Key({ exhibits }: { exhibits: Exhibit[] }): VNode {
  const names = new Set(exhibits.flatMap(({ marks = [] }) => marks.map(({ name }) => name)));
  const hatched = exhibits.some(({ blank, pictures }) => blank !== "outside" && pictures.some(hasBlanks));
  const entry = (symbol: VNode, text: string) => (
    <span>
      <svg width="16" height="16" viewBox="-8 -8 16 16" aria-hidden="true">
        {symbol}
      </svg>
      {text}
    </span>
  );
  return (
    <p class="note key">
      <svg class="shared" aria-hidden="true">
        <pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <path d="M1 0V5" stroke="#8a93a1" />
        </pattern>
      </svg>
      {[...names].map((name) =>
        entry(
          <path
            d={MARKS[name]}
            transform={name === "hot spot" ? "translate(0 7)" : "scale(0.85)"}
            fill="none"
            stroke="currentColor"
            stroke-width="1.5"
          />,
          name === "hot spot" ? "hot spot, where the solution is highest" : name,
        ),
      )}
      {hatched &&
        entry(
          <rect x="-8" y="-8" width="16" height="16" fill="url(#hatch)" />,
          "inactive cells, which are no part of the problem",
        )}
    </p>
  );
}

export function Exhibits({ card }: { card: Card }): VNode | null {
  const { exhibits = [] } = card;
  if (exhibits.length === 0) return null;
  const drawn: Drawn = new Map();
  const notes = present(
    "The error is the solution minus the prediction. Its map and the marks are estimates: only the brackets are guaranteed.",
    exhibits.some(({ byIndex, ranges }) => byIndex || !ranges) && "The axes count cells or nodes, and are not lengths.",
    exhibits.some(({ reduced }) => reduced) &&
      "The pictures are reduced: where several values share a pixel, it shows the one that stands out most.",
    exhibits.some(({ lines }) => lines) && "The first picture of each row shows the edges of the mesh.",
  );
  return (
    <section id="pictures">
      <h2>Where the error is</h2>
      <p class="note">{notes.join(" ")}</p>
      <Key exhibits={exhibits} />
      {exhibits.map((exhibit, i) => (
        <Pictures card={card} exhibit={exhibit} drawn={drawn} first={exhibits[i - 1]?.index !== exhibit.index} />
      ))}
    </section>
  );
}
