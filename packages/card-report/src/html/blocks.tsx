import type { VNode } from "preact";
import { printable } from "../printable.js";
import { type Section, type ShownStatus, statusWord, type Table } from "../section.js";
import type { Chart } from "./plot.js";

const [WIDE, NARROW] = [840, 380];

export const Badge = ({ status }: { status: ShownStatus }): VNode => (
  <span class={`badge ${status}`}>{statusWord(status)}</span>
);

function Grid({ header, rows }: Table): VNode {
  return (
    <table class={header.length > 3 ? "many" : undefined}>
      <thead>
        <tr>
          {header.map((label) => (
            <th scope="col">{printable(label)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell, i) => (
              <td data-label={printable(header[i])}>
                {typeof cell === "string" ? printable(cell) : <Badge {...cell} />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Figure({ chart, wide }: { chart: Chart; wide: boolean }): VNode {
  const drawing = (width: number, shownWhen?: string) => (
    <div
      class={shownWhen}
      role="img"
      aria-label={printable(chart.title)}
      dangerouslySetInnerHTML={{ __html: chart.draw(width) }}
    />
  );
  return (
    <figure class={wide ? "chart full" : "chart"}>
      <h3>{printable(chart.title)}</h3>
      <div class="legend">
        {chart.legend.map(({ label, color }) => (
          <span>
            <i style={{ background: color }} />
            {label}
          </span>
        ))}
      </div>
      {wide ? [drawing(WIDE, "wide"), drawing(NARROW, "narrow")] : drawing(NARROW)}
      <figcaption class="note">{chart.caption}</figcaption>
    </figure>
  );
}

/** Charts go two to a row, and an odd one out takes a whole row. */
export function Part({ section, charts = [] }: { section?: Section; charts?: Chart[] }): VNode | null {
  if (!section) return null;
  return (
    <section>
      <h2>{printable(section.title)}</h2>
      {charts.length > 0 && (
        <div class="charts">
          {charts.map((chart, i) => (
            <Figure chart={chart} wide={i === 0 && charts.length % 2 === 1} />
          ))}
        </div>
      )}
      {section.table && <Grid {...section.table} />}
      {section.paragraphs.map((paragraph) => (
        <p>{printable(paragraph)}</p>
      ))}
    </section>
  );
}
