// The readings around an alarm, and its score.
import { type ComponentChild, h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { Evidence } from '../../alarms/event.ts';
import type { Span, Trace } from '../../charts/chart-data.ts';
import type { PointStatus, Status } from '../../status/status.ts';
import type { AlarmDetail, Normal } from '../api.ts';
import { chartKey, spanControls, withinReach } from './chart-controls.ts';
import { ChartFigure, extremes } from './chart-figure.ts';
import { liveEdge, seriesQuery, useSeries } from './chart-series.ts';
import { muted, notice } from './parts.ts';
import { MOST_CHARTS } from './trends-picker.ts';

const FIRST_CHARTS = 4;
/** In milliseconds. */
const LEAST_MARGIN = 300_000;

/** A time in an alarm's evidence. Where the clock was corrected later, the alarm and the readings moved, but not its events. */
export function evidenceTime({ raised, events: [first] }: AlarmDetail, time: string): number {
  return Date.parse(time) + Date.parse(raised) - Date.parse(first.raised ?? first.time);
}

function traceOf(alarm: AlarmDetail, readings: Evidence['readings'][string]): Trace {
  const times = readings.map(([time]) => evidenceTime(alarm, time));
  return { steps: times.map((time, at) => time - (times[at - 1] ?? 0)), values: readings.map(([, value]) => value) };
}

/** From long enough before the fault to show normal running, until well after it cleared. */
function surroundings(alarm: AlarmDetail, now: number): Span {
  const { raised, cleared, evidence, normal, blame } = alarm;
  const start = evidence?.began ? evidenceTime(alarm, evidence.began) : Date.parse(raised);
  const end = cleared ? Date.parse(cleared) : Math.max(start, liveEdge(now, Math.max(LEAST_MARGIN, now - start)));
  const carried = Object.values(evidence?.readings ?? {})[0]?.[0]?.[0];
  // The alarm of a dead device carries no readings, and its last good ones may be long before it.
  const earliest = carried ? evidenceTime(alarm, carried) : Date.parse(normal[blame[0]]?.to ?? raised);
  const margin = Math.max(LEAST_MARGIN, end - start, start - earliest);
  return { from: start - 2 * margin, to: Math.max(end, Math.min(end + margin, liveEdge(now, margin))) };
}

function normalWords(
  { low, typical, high }: Normal,
  unit: string | undefined,
  present: PointStatus | undefined,
  isPuzzling: boolean,
): string {
  const [least, usual, most] = [low, typical, high].map((level) => formatQuantity(level, unit));
  const range = least === most ? `Normally ${usual}.` : `Normally ${least} to ${most}, typically ${usual}.`;
  const value = present?.value;
  if (value == null) return range;
  if (value >= low && value <= high)
    return `${range} Now within that${isPuzzling ? ', but the monitor judges more than the level' : ''}.`;
  return `${range} Now ${formatQuantity(value, unit)}, ${value > high ? 'above' : 'below'} that.`;
}

export function AlarmCharts({ alarm, status }: { alarm: AlarmDetail; status: Status }): ComponentChild {
  const { blame, evidence, score, limits } = alarm;
  // What is normal says nothing of why a device is silent.
  const normal = /^(silent|blind):/.test(alarm.monitor) ? {} : alarm.normal;
  const now = Date.parse(status.time);
  const [zoomed, setZoomed] = useState<Span>();
  const [most, setMost] = useState(FIRST_CHARTS);
  const inputs = [...new Set([...blame, ...alarm.inputs])];
  const points = inputs.slice(0, most);
  const asked = zoomed ?? surroundings(alarm, now);
  const { series, error, isLoading } = useSeries(points, asked, now, JSON.stringify(zoomed));
  const kept = useMemo(
    () =>
      new Map(Object.entries(evidence?.readings ?? {}).map(([point, readings]) => [point, traceOf(alarm, readings)])),
    [!evidence],
  );
  const raised = Date.parse(alarm.raised);
  const before = { from: asked.from, to: Math.min(asked.to, raised) };
  const lineOf = (point: string) => series?.points.find((line) => line.point === point);
  /** The alarm's own readings, where the store has none of the time before it. */
  const standIn = (point: string): Trace | undefined => {
    const [line, own] = [lineOf(point), kept.get(point)];
    const isGone = line ? !extremes(line.trace, before) : error;
    return isGone && own && extremes(own, before) ? own : undefined;
  };
  // Those few would be lost in the usual span.
  const firstKept = standIn(points[0])?.steps[0];
  const span =
    !zoomed && firstKept ? withinReach({ from: firstKept, to: raised + (raised - firstKept) / 4 }, Infinity) : asked;
  const show = (wanted: Span): void => setZoomed(withinReach(wanted, Math.max(now, span.to)));
  const shared = { span, alarms: [alarm], concerns: () => true, onZoom: show };
  const levels = Object.values(limits ?? {});

  const figure = (point: string): ComponentChild => {
    const line = lineOf(point);
    const present = status.points.find((other) => other.point === point);
    const unit = line?.unit ?? present?.unit;
    const own = standIn(point);
    const blank = isLoading ? 'Loading…' : error ? 'Could not be loaded.' : 'No readings are stored for this time.';
    const isSuspect = point === blame[0] && alarm.learns;
    const words = [
      isSuspect && inputs.length > 1 && 'The most suspect point.',
      ...Object.entries(limits ?? {}).map(([side, level]) => `Alarms ${side} ${formatQuantity(level, unit, 7)}.`),
      normal[point] && normalWords(normal[point], unit, present, isSuspect && !alarm.cleared),
      own && 'The stored readings are not available: these are the ones that the alarm carries.',
    ].filter(Boolean);
    const trace = own ?? line?.trace;
    return h(
      ChartFigure,
      { ...shared, key: point, title: point, trace, unit, present, blank, limits: levels, normal: normal[point] },
      words.length > 0 && h('p', null, words.join(' ')),
    );
  };
  const scoreFigure =
    score &&
    h(
      ChartFigure,
      { ...shared, ...score, key: 'score', title: 'Anomaly score', blank: 'No scores are kept for this time.' },
      h('p', null, `The higher, the less like normal. The threshold is ${formatQuantity(score.threshold)}.`),
    );
  const figures = points.map(figure);
  // The score follows the points that are to blame, and comes before the others.
  if (scoreFigure) figures.splice(Math.min(blame.length, 2), 0, scoreFigure);
  const query = seriesQuery(points, span);
  const hidden = Math.min(inputs.length, MOST_CHARTS) - points.length;
  return h(
    'section',
    { class: 'charts', 'aria-busy': isLoading },
    h('h2', null, 'Readings before and after'),
    spanControls(span, show, h('button', { onClick: () => setZoomed(undefined) }, 'Reset')),
    notice('bad', error),
    figures,
    chartKey({ band: true, normal: points.some((point) => normal[point]), limit: score || levels.length }),
    h(
      'div',
      { class: 'buttons' },
      hidden > 0 && h('button', { onClick: () => setMost(MOST_CHARTS) }, `Show ${hidden} more`),
      h('a', { class: 'button', href: `#/trends?${query}` }, 'Open in Trends'),
      h('a', { class: 'button', href: `api/readings.csv?${query}`, download: '' }, 'Download CSV'),
      hidden === 0 && inputs.length > most && muted(`The first ${most} of ${inputs.length} points are drawn.`),
    ),
  );
}
