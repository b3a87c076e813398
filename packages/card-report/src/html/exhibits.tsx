import { bracketOf, type Card, type Exhibit, type Picture } from "@rb/trust-check";
import { interpolateCividis, interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import { encode } from "fast-png";
import type { VNode } from "preact";
import { formatBracket, formatNumber } from "../numbers.js";
import { printable } from "../printable.js";
import { askedQuantities } from "../quantities.js";
import { present } from "../section.js";
import { Badge } from "./blocks.js";

const RAMPS: Record<Picture["scale"], (position: number) => string> = {
  linear: interpolateViridis,
  log: interpolateCividis,
  signed: (position) => interpolateRdBu(1 - position),
};

/** d3 gives "#rrggbb" for some ramps and "rgb(r, g, b)" for others. */
const channelsOf = (color: string): number[] =>
  color.startsWith("#")
    ? [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16))
    : color.slice(4, -1).split(",").map(Number);

function levelsOf({ width, height, pixels }: Picture): Uint8Array {
  const bytes = atob(pixels);
  return Uint8Array.from({ length: width * height }, (_, i) => bytes.charCodeAt(i));
}

function pngOf(picture: Picture): string {
  const { width, height, scale } = picture;
  const colors = Array.from({ length: 255 }, (_, level) => [...channelsOf(RAMPS[scale](level / 254)), 255]);
  const png = encode({ width, height, channels: 1, data: levelsOf(picture), palette: [[0, 0, 0, 0], ...colors] });
  return `data:image/png;base64,${btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(""))}`;
}

/** The two ends of the scale, with enough digits to tell them apart. */
function endsOf({ min, max }: Picture): string[] {
  const spare = max > min ? Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min)) : 0;
  return [min, max].map((end) => formatNumber(end, {}, Math.min(10, 3 + Math.max(0, Math.floor(spare)))));
}

function Heatmap({ picture }: { picture: Picture }): VNode {
  const stops = Array.from({ length: 11 }, (_, i) => RAMPS[picture.scale](picture.min === picture.max ? 0.5 : i / 10));
  const aspectRatio = String(Math.min(Math.max(picture.width / picture.height, 0.5), 4));
  const [min, max] = endsOf(picture);
  return (
    <>
      <img src={pngOf(picture)} alt={printable(picture.name)} style={{ aspectRatio }} />
      <div class="ramp" style={{ background: `linear-gradient(to right, ${stops.join(", ")})` }} />
      <div class="ends">
        <span>{min}</span>
        <span>{picture.min === picture.max ? "throughout" : max}</span>
      </div>
    </>
  );
}

function Profile({ picture }: { picture: Picture }): VNode {
  const steps = Array.from(levelsOf(picture), (level, x) => (level === 0 ? "" : `M${x} ${255 - level}h1`));
  // Neighbours are joined; a cell with no value breaks the line.
  const path = steps.map((step, x) => (steps[x - 1] ? step.replace("M", "L") : step)).join("");
  const [min, max] = endsOf(picture);
  return (
    <>
      <div class="ends">{max}</div>
      <svg
        class="profile"
        viewBox={`0 -10 ${picture.width} 274`}
        preserveAspectRatio="none"
        role="img"
        aria-label={printable(picture.name)}
      >
        {picture.scale === "signed" && <path class="zero" d={`M0 127H${picture.width}`} />}
        <path d={path} />
      </svg>
      <div class="ends">{min}</div>
    </>
  );
}

function QueryPictures({ card, exhibit }: { card: Card; exhibit: Exhibit }): VNode {
  const { index, axes, slice, pictures } = exhibit;
  const query = card.queries.find((candidate) => candidate.index === index);
  const [quantity] = askedQuantities(card);
  const bracket = query && quantity && bracketOf(query, quantity.name);
  const remarks = present(
    bracket && `${quantity.label} ${formatBracket(bracket, quantity)}`,
    slice && `slice at ${slice}`,
  );
  const Drawing = axes.length > 1 ? Heatmap : Profile;
  return (
    <div class="exhibit">
      <h3>
        Query {index} {query && query.status !== "not_run" && <Badge status={query.status} />}{" "}
        <small>{printable(remarks.join("; "))}</small>
      </h3>
      <div class="pictures">
        {pictures.map((picture) => (
          <figure>
            <figcaption>{printable(picture.name) + (picture.scale === "log" ? " (log scale)" : "")}</figcaption>
            <Drawing picture={picture} />
          </figure>
        ))}
      </div>
    </div>
  );
}

export function Exhibits({ card }: { card: Card }): VNode | null {
  if (!card.exhibits?.length) return null;
  const [across, up] = card.exhibits[0].axes;
  return (
    <section>
      <h2>Where the error is</h2>
      <p class="note">
        {printable(`Drawn by cell index, with ${across} across${up ? ` and ${up} up` : ""}.`)} The error is the solution
        minus the prediction. Its map is an estimate: only the brackets are guaranteed.
      </p>
      {card.exhibits.map((exhibit) => (
        <QueryPictures card={card} exhibit={exhibit} />
      ))}
    </section>
  );
}
