// Brings the page of `detect --report` to life.
import type { ChartData, Span } from './chart-data.ts';
import { formatTime, timeChart } from './time-chart.ts';

/** At least this many readings are shown on each side of an alarm. */
const CONTEXT_READINGS = 60;

const one = (selector: string, within: ParentNode = document): HTMLElement =>
  within.querySelector(selector) as HTMLElement;

const data: ChartData = JSON.parse(one('#data').textContent);
const [scoreFigure, ...signalFigures] = document.querySelectorAll('figure');
const alarmRows = [...document.querySelectorAll<HTMLElement>('#alarms tbody tr')];
let shown = data.span;

const charts = [scoreFigure, ...signalFigures].map((figure, at) => {
  const signal = at - 1;
  const isScore = figure === scoreFigure;
  return timeChart(one('.plot', figure), {
    trace: isScore ? data.score : data.signals[signal],
    threshold: isScore ? data.threshold : undefined,
    span: data.span,
    bands: data.alarms.map((alarm) => ({ ...alarm, isFaint: !isScore && !alarm.blame.includes(signal) })),
    readout: one('.readout', figure),
    onZoom: zoom,
  });
});

function zoom({ from, to }: Span): void {
  shown = { from: Math.max(from, data.span.from), to: Math.min(to, data.span.to) };
  for (const chart of charts) chart.show(shown);
  one('#range').textContent = `${formatTime(shown.from)} to\n${formatTime(shown.to)} UTC`;
}

function zoomBy(factor: number): void {
  const middle = (shown.from + shown.to) / 2;
  const half = Math.max(data.interval, (factor * (shown.to - shown.from)) / 2);
  zoom({ from: middle - half, to: middle + half });
}

/** Zooms to an alarm and puts the signals that it blames first. With none, shows the whole file. */
function select(chosen?: number): void {
  const alarm = chosen === undefined ? undefined : data.alarms[chosen];
  for (const [at, row] of alarmRows.entries()) row.classList.toggle('chosen', at === chosen);
  for (const [signal, figure] of signalFigures.entries())
    figure.classList.toggle('blamed', !!alarm?.blame.includes(signal));
  scoreFigure.after(...new Set([...(alarm?.blame ?? []).map((signal) => signalFigures[signal]), ...signalFigures]));
  const margin = alarm ? Math.max(alarm.to - alarm.from, CONTEXT_READINGS * data.interval) : 0;
  const { from, to } = alarm ?? data.span;
  zoom({ from: from - margin, to: to + margin });
}

for (const [at, row] of alarmRows.entries()) {
  row.addEventListener('click', () => {
    select(at);
    const { top } = one('#charts').getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) one('#charts').scrollIntoView();
  });
}
one('#in').addEventListener('click', () => zoomBy(1 / 2));
one('#out').addEventListener('click', () => zoomBy(2));
one('#all').addEventListener('click', () => select());
one('#charts').addEventListener('dblclick', ({ target }) => (target as Element).closest('.plot') && select());
select();
