import type { Card } from "@rb/trust-check";
import type { VNode } from "preact";
import { render } from "preact-render-to-string";
import { printable } from "../printable.js";
import { type Listing, recordOf } from "../record.js";
import type { Claim } from "../scope.js";
import { present } from "../section.js";
import { forOneReport } from "../series.js";
import type { Subject } from "../subject.js";
import { type CheckLine, type Summary, summarise } from "../summary.js";
import { Part, Pill } from "./blocks.js";
import { bracketCharts } from "./bracket-chart.js";
import { calibrationCharts } from "./calibration-charts.js";
import { continuumCharts } from "./continuum-chart.js";
import { Exhibits } from "./exhibits.js";
import { AllQueries } from "./query-list.js";
import { STYLE } from "./style.js";
import { timeCharts } from "./time-chart.js";

const NOTHING_EXTERNAL = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

const Facts = ({ entries }: Pick<Listing, "entries">): VNode => (
  <dl>{entries.flatMap(([key, value]) => [<dt>{printable(key)}</dt>, <dd>{printable(value)}</dd>])}</dl>
);

function About({ title, surrogate, read, files, date }: Subject): VNode {
  const facts = present<[string, string]>(
    surrogate && ["Surrogate", surrogate],
    ["Checked", read],
    files && ["Files", files],
    ["Date", date],
  );
  return (
    <div class="about">
      <p class="title">{printable(title ?? "Trust card")}</p>
      <Facts entries={facts} />
    </div>
  );
}

function Verdict({ subject, decision, reason, limits, alerts, terms }: Summary): VNode {
  return (
    <header>
      <About {...subject} />
      <div class={`verdict ${decision}`}>
        <h1>{decision}</h1>
        <p>{printable(reason)}</p>
      </div>
      <ul class="checks limits">
        {limits.map(({ badge, label, margin, values }) => (
          <li>
            <div>
              <Pill {...badge} />
            </div>
            <div>
              <strong>{printable(label)}</strong>
              {printable(margin)
                .split(/(?<=[,;]) /)
                .map((phrase) => [" ", <span class="phrase">{phrase}</span>])}
              {values && <p class="note">{printable(values)}</p>}
            </div>
          </li>
        ))}
      </ul>
      {alerts.map((alert) => (
        <p class="alert">{printable(alert)}</p>
      ))}
      <p class="note">{printable(present(terms, subject.defaults && `${subject.defaults}.`).join(" "))}</p>
    </header>
  );
}

function Checks({ checks }: { checks: CheckLine[] }): VNode {
  return (
    <section>
      <h2>Checks</h2>
      {checks.length === 0 && <p>None.</p>}
      <ul class="checks">
        {checks.map(({ name, badge, kind, finding }) => (
          <li>
            <div>
              <Pill {...badge} />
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
          <Facts entries={entries} />
        </>
      ))}
    </section>
  );
}

function Page({ card }: { card: Card }): VNode {
  const summary = summarise(card);
  const [charts, inTime] = [bracketCharts(card), timeCharts(card)];
  const bounds = charts.length > 0 ? { title: "Bounds", paragraphs: [] } : undefined;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={NOTHING_EXTERNAL} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{printable(`${card.title ?? "Trust card"}: ${summary.decision}`)}</title>
        <link rel="icon" href="data:," />
        <style>{STYLE}</style>
      </head>
      <body>
        <main>
          <Verdict {...summary} />
          <Part section={inTime.length > 0 ? { title: "Against time", paragraphs: [] } : undefined} charts={inTime} />
          <Part section={summary.brackets ?? bounds} charts={charts} />
          <Part section={summary.worst} />
          <Exhibits card={card} />
          <Part section={summary.flows} />
          <Checks checks={summary.checks} />
          <Part section={summary.calibration} charts={calibrationCharts(card)} />
          <Part section={summary.continuum} charts={continuumCharts(card)} />
          <Part section={summary.audit} />
          <Scope claims={summary.scope} />
          <Record listings={recordOf(card)} />
          <AllQueries card={card} />
        </main>
      </body>
    </html>
  );
}

/** The card as one HTML page with no script, which needs no network. Its size is bounded, however many the queries. */
export const renderHtml = (card: Card): string => `<!doctype html>\n${render(<Page card={forOneReport(card)} />)}\n`;
