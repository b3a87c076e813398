import type { Card } from "@rb/trust-check";
import type { VNode } from "preact";
import { render } from "preact-render-to-string";
import { printable } from "../printable.js";
import { type Listing, recordOf } from "../record.js";
import type { Claim } from "../scope.js";
import { type CheckLine, type Summary, summarise } from "../summary.js";
import { Badge, Part } from "./blocks.js";
import { bracketCharts } from "./bracket-chart.js";
import { calibrationCharts } from "./calibration-charts.js";
import { continuumCharts } from "./continuum-chart.js";
import { Exhibits } from "./exhibits.js";
import { STYLE } from "./style.js";

const NOTHING_EXTERNAL = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

function Verdict({ decision, reason, read, defaults, alerts }: Summary): VNode {
  return (
    <header>
      <div class={`verdict ${decision}`}>
        <h1>{decision}</h1>
        <p>{printable(reason)}</p>
      </div>
      <p>Trust card for {printable(read)}.</p>
      {defaults && <p class="note">{printable(defaults)}.</p>}
      {alerts.map((alert) => (
        <p class="alert">{printable(alert)}</p>
      ))}
    </header>
  );
}

function Checks({ checks }: { checks: CheckLine[] }): VNode {
  return (
    <section>
      <h2>Checks</h2>
      {checks.length === 0 && <p>None.</p>}
      <ul class="checks">
        {checks.map(({ name, status, kind, finding }) => (
          <li>
            <div>
              <Badge status={status} />
            </div>
            <div>
              <strong>{printable(name)}</strong> <small>{kind}</small>
              <p>{printable(finding)}</p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Scope({ claims }: { claims: Claim[] }): VNode {
  return (
    <section>
      <h2>What this card claims</h2>
      <div class="claims">
        {claims.map(({ title, text }) => (
          <div>
            <h3>{title}</h3>
            <p>{printable(text ?? "Nothing on this card.")}</p>
          </div>
        ))}
      </div>
    </section>
  );
}

function Record({ listings }: { listings: Listing[] }): VNode {
  return (
    <section class="record">
      <h2>Problem and provenance</h2>
      {listings.map(({ title, entries }) => (
        <>
          <h3>{title}</h3>
          <dl>{entries.flatMap(([key, value]) => [<dt>{printable(key)}</dt>, <dd>{printable(value)}</dd>])}</dl>
        </>
      ))}
    </section>
  );
}

function Page({ card }: { card: Card }): VNode {
  const summary = summarise(card);
  const charts = bracketCharts(card);
  const bounds = charts.length > 0 ? { title: "Bounds", paragraphs: [] } : undefined;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={NOTHING_EXTERNAL} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Trust card: ${summary.decision}`}</title>
        <link rel="icon" href="data:," />
        <style>{STYLE}</style>
      </head>
      <body>
        <main>
          <Verdict {...summary} />
          <Part section={summary.brackets ?? bounds} charts={charts} />
          <Checks checks={summary.checks} />
          <Part section={summary.calibration} charts={calibrationCharts(card)} />
          <Part section={summary.continuum} charts={continuumCharts(card)} />
          <Part section={summary.audit} />
          <Scope claims={summary.scope} />
          <Part section={summary.worst} />
          <Exhibits card={card} />
          <Part section={summary.flows} />
          <Record listings={recordOf(card)} />
        </main>
      </body>
    </html>
  );
}

/** The card as one HTML page with no script, which needs no network. Its size does not grow with the queries. */
export const renderHtml = (card: Card): string => `<!doctype html>\n${render(<Page card={card} />)}\n`;
