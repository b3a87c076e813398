import { COLORS, INK } from "./plot.js";

// Preact escapes quotes and angle brackets inside <style>, so this uses none.
export const STYLE = `
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: #f1f3f6; color: ${INK}; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 920px; margin: 24px auto; padding: 32px 40px; background: white; border: 1px solid #dde2e9; border-radius: 10px; }
h1, h2, h3, p, figure, dl, dd, ul { margin: 0; padding: 0; }
h2 { margin: 32px 0 12px; padding-bottom: 6px; font-size: 18px; border-bottom: 1px solid #dde2e9; }
h3 { font-size: 14px; }
section p { margin: 8px 0; }
small, .note, th, dt, .ends, .legend span { color: #566173; font-size: 13px; font-weight: 400; }

.APPROVED, .supports { --tone: ${COLORS.supports}; --tint: #e7f5f0; }
.REJECT, .contradicts { --tone: ${COLORS.contradicts}; --tint: #fcece8; }
.REVIEW, .inconclusive { --tone: #8a5a00; --tint: #fdf4de; }
.not_run, .measured { --tone: #566173; --tint: #eef1f5; }
.verdict { margin: 0 0 12px; padding: 18px 22px; background: var(--tint); border-radius: 8px; }
.verdict h1 { color: var(--tone); font-size: 30px; line-height: 1.25; letter-spacing: 0.02em; }
.verdict p { margin-top: 4px; font-size: 17px; }
.alert { margin-top: 10px; padding: 8px 14px; background: #fdf4de; border-radius: 6px; }
.badge { padding: 2px 9px; border-radius: 99px; background: var(--tint); color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap; }

table { width: 100%; margin: 12px 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 14px 6px 0; border-bottom: 1px solid #eceff3; text-align: left; vertical-align: top; overflow-wrap: break-word; }
.checks li { display: grid; grid-template-columns: 118px 1fr; padding: 8px 0; border-bottom: 1px solid #eceff3; }
.checks p { margin: 0; }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 20px 40px; }
.chart { min-width: 0; }
.chart svg { width: 100%; }
.full { grid-column: 1 / -1; }
.narrow { display: none; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; align-items: baseline; }
.chart figcaption { margin-top: 6px; }
.chart h3::first-letter { text-transform: uppercase; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }

.exhibit { margin-top: 20px; }
.pictures { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 24px; margin-top: 4px; align-items: end; font-size: 13px; }
.pictures img { display: block; width: 100%; image-rendering: pixelated; background: #d5d9e0; outline: 1px solid #dde2e9; }
.ramp { height: 8px; margin-top: 6px; }
.ends { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 6px; }
.profile { display: block; width: 100%; height: 120px; background: #f6f8fa; fill: none; stroke: ${COLORS.not_run}; stroke-width: 2; }
.profile path { vector-effect: non-scaling-stroke; }
.profile .zero { stroke: #b5bdc9; stroke-width: 1; }

.claims { display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px; font-size: 14px; }
.claims div { padding: 12px 14px 6px; background: #f6f8fa; border-radius: 8px; }
.record h3 { margin: 14px 0 4px; }
.record dl { display: grid; grid-template-columns: 200px 1fr; gap: 2px 16px; align-items: baseline; }
.record dd { font: 12px/1.5 ui-monospace, monospace; }

@media screen and (max-width: 640px) {
  main { margin: 0; padding: 16px; border: 0; border-radius: 0; }
  .verdict { padding: 14px 16px; }
  .charts, .claims, .checks li { grid-template-columns: 1fr; }
  .record dl { grid-template-columns: 1fr 2fr; }
  .pictures { gap: 8px; }
  .ends { font-size: 11px; }
  .wide, .many thead, .many td:empty { display: none; }
  .narrow { display: block; }
  table { font-size: 14px; }
  .many tr { display: block; padding: 6px 0; border-bottom: 1px solid #eceff3; }
  .many td { display: grid; grid-template-columns: 1fr 1fr; justify-items: start; gap: 8px; padding: 1px 0; border: 0; }
  .many td:first-child { font-weight: 600; }
  .many td::before { content: attr(data-label); color: #566173; }
}
@page { margin: 14mm; }
@media print {
  body { background: none; font-size: 13px; }
  main { margin: 0; padding: 0; border: 0; }
  h2, h3 { break-after: avoid; }
  .chart, .exhibit, .claims, table, li { break-inside: avoid; }
}
`;
