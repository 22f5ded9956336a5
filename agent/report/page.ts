import { formatDuration } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { InputLabel } from '../../models/pipeline/contract.ts';
import type { AlarmSpan, ChartData } from '../charts/chart-data.ts';
import { choiceLines, promiseLines } from '../workbench/model-description.ts';
import type { ReplayedFile } from '../workbench/replay-file.ts';
import { embeddedJson, html, type Markup } from './markup.ts';
import { selfContainedPage } from './page-shell.ts';
import { thin } from './thinning.ts';

/** Shared among the lines. A point takes about 16 bytes. */
const PAGE_POINTS = 280_000;
const MOST_LISTED_ALARMS = 2000;

interface Alarm extends AlarmSpan {
  readonly message: string;
  readonly isStanding: boolean;
}

function alarmsOf({ table, result: { changes } }: ReplayedFile): Alarm[] {
  const end = table.times[table.times.length - 1];
  return changes.flatMap(({ time, isRaised, message, blame }, at) =>
    isRaised ? { from: time, to: changes[at + 1]?.time ?? end, message, blame, isStanding: !changes[at + 1] } : [],
  );
}

function chartDataOf({ table, model, result, interval }: ReplayedFile, alarms: readonly Alarm[]): ChartData {
  const { times, values } = table;
  const moments = alarms.map(({ from }) => from);
  const budget = PAGE_POINTS / (values.length + 1);
  return {
    span: { from: times[0], to: Math.max(times[times.length - 1], times[0] + interval) },
    interval,
    threshold: model.threshold,
    score: thin(times, result.scores, moments, budget),
    signals: values.map((column) => thin(times, column, moments, budget)),
    alarms: alarms.map(({ from, to, blame }) => ({ from, to, blame })),
  };
}

function alarmTable(alarms: readonly Alarm[], labels: readonly InputLabel[]): Markup {
  const rows = alarms.map(({ from, to, message, blame, isStanding }) => {
    const raised = new Date(from).toISOString().slice(0, 19).replace('T', ' ');
    const length = `${formatDuration(to - from)}${isStanding ? ', not cleared' : ''}`;
    const points = blame.map((input) => html`<mark>${labels[input].name}</mark>`);
    return html`<tr><td><button>${raised}</button><small>${length}</small></td><td>${message}<br>${points}</td></tr>\n`;
  });
  return html`<div id="alarms"><table><thead><tr><th>Raised, UTC</th><th>What happened, and the points to blame</th></tr></thead>
<tbody>${rows}</tbody></table></div>`;
}

function figure(name: string, detail: string): Markup {
  return html`<figure><figcaption>${name} <small>${detail}</small><span class="readout"></span></figcaption><div class="plot"></div></figure>\n`;
}

function listing(title: string, lines: readonly string[]): Markup {
  if (lines.length === 0) return html``;
  return html`<section><h2>${title}</h2><ul>${lines.map((line) => html`<li>${line}</li>`)}</ul></section>`;
}

/** The page of `detect --report`. `subject` names the model or the monitor. */
export function reportPage(replayed: ReplayedFile, { file, subject }: { file: string; subject: string }): string {
  const { model, table, labels, notes } = replayed;
  const alarms = alarmsOf(replayed);
  const listed = alarms.slice(0, MOST_LISTED_ALARMS);
  const data = chartDataOf(replayed, listed);
  const period = data.span.to - data.span.from;
  const timeInAlarm = alarms.reduce((sum, { from, to }) => sum + to - from, 0);
  const facts = [
    ['Alarms', alarms.length.toLocaleString('en')],
    ['Time in alarm', `${formatQuantity((100 * timeInAlarm) / period, undefined, 2)}%`],
    ['Period', formatDuration(period)],
    ['Rows', table.times.length.toLocaleString('en')],
  ];
  const cut = listed.length < alarms.length ? `Only the first ${listed.length} are listed and shaded. ` : '';
  const hint = alarms.length === 0 ? 'None was raised.' : `${cut}Choose one to zoom to it.`;
  const body = html`<header><h1>${file}</h1><p>Replayed by Picket through ${subject} (${model.kind})</p></header>
<dl>${facts.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>
<main>
<aside>
<section><h2>Alarms</h2><p>${hint}</p>${listed.length > 0 ? alarmTable(listed, labels) : ''}</section>
${listing('About the data', notes)}
</aside>
<div id="charts">
<nav><span id="range"></span><button id="in" aria-label="Zoom in">+</button><button id="out" aria-label="Zoom out">&minus;</button><button id="all">Show all</button></nav>
<noscript><p>The charts need JavaScript. Open this file in a browser.</p></noscript>
${figure('Score', `dashed: the threshold, ${formatQuantity(model.threshold)}`)}
${labels.map(({ name, unit }) => figure(name, unit ?? ''))}
${listing('About the model', [...choiceLines(model), ...promiseLines(model)])}
<p>Drag across a chart to zoom. A band is red on the points that its alarm blames, and grey on the others. A long file is thinned to its highs and lows, except where an alarm starts.</p>
</div>
</main>
<script type="application/json" id="data">${embeddedJson(data)}</script>`;
  return selfContainedPage(`${file}: Picket report`, body);
}
