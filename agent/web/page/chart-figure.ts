import { type ComponentChild, type ComponentChildren, h } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { Span, Trace } from '../../charts/chart-data.ts';
import { type ChartContent, needsLogarithms, type TimeChart, timeChart } from '../../charts/time-chart.ts';
import type { PointStatus } from '../../status/status.ts';
import type { Episode } from '../api.ts';
import { alarmLink, formatTime, missingWords } from './format.ts';
import { icon } from './parts.ts';

export interface FigureProps extends Omit<ChartContent, 'bands' | 'trace'> {
  readonly title: string;
  /** Absent until it has loaded. */
  readonly trace?: Trace;
  /** Said over a chart with no line. */
  readonly blank: string;
  /** The point's latest reading. */
  readonly present?: PointStatus;
  readonly alarms: readonly Episode[];
  /** Whether an alarm is about this chart. Those that are not are drawn paler. */
  readonly concerns: (alarm: Episode) => boolean;
  /** Whether the bands carry links to their alarms. */
  readonly hasLinks?: boolean;
  readonly onZoom: (span: Span) => void;
  readonly children?: ComponentChildren;
}

const NO_TRACE: Trace = { steps: [], values: [] };

export const presentWords = ({ value, state, unit, quality }: PointStatus): string =>
  value === null ? missingWords(quality) : (state ?? formatQuantity(value, unit));

/** The least and greatest reading within a span, if it has any. */
export function extremes({ steps, values }: Trace, { from, to }: Span): [number, number] | undefined {
  let [time, low, high] = [0, Infinity, -Infinity];
  for (const [at, value] of values.entries()) {
    time += steps[at];
    if (value === null || time < from || time > to) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low <= high ? [low, high] : undefined;
}

const spanOf = ({ raised, cleared }: Episode): Span => ({
  from: Date.parse(raised),
  to: cleared ? Date.parse(cleared) : Number.MAX_SAFE_INTEGER,
});

/** A flag where a band begins. The keyboard has the list of alarms instead. */
function flag(alarm: Episode, span: Span): ComponentChild {
  const { from, to } = spanOf(alarm);
  const share = Math.max(0, (from - span.from) / (span.to - span.from));
  const title = `${alarm.monitor}, ${formatTime(from)}: ${alarm.message}`;
  const style = { left: `max(14px, ${100 * share}%)` };
  const link = { key: alarm.alarm, href: alarmLink(alarm.alarm), tabIndex: -1, title, style };
  return to >= span.from && share <= 1 && h('a', link, icon('alarms'));
}

/** One chart with its caption. The canvas lives as long as this does, and is redrawn in place. */
export function ChartFigure(props: FigureProps): ComponentChild {
  const { title, trace = NO_TRACE, span, unit, present, alarms, concerns, threshold, limits, normal } = props;
  const holder = useRef<HTMLDivElement>(null);
  const readout = useRef<HTMLSpanElement>(null);
  const chart = useRef<TimeChart>(undefined);
  const onZoom = useRef(props.onZoom);
  onZoom.current = props.onZoom;

  const isOnOff = useMemo(() => trace.values.every((value) => !value || value === 1), [trace]);
  const isStepped = present?.state !== undefined || (isOnOff && !unit && threshold === undefined);
  const bands = alarms.map((alarm) => ({ ...spanOf(alarm), isFaint: !concerns(alarm) }));
  const content = { trace, span, unit, bands, threshold, limits, normal, isStepped };
  useLayoutEffect(() => {
    chart.current = timeChart(holder.current as HTMLElement, {
      ...content,
      isLocal: true,
      readout: readout.current as Element,
      onZoom: (chosen) => onZoom.current(chosen),
    });
    return chart.current.destroy;
  }, [needsLogarithms(content)]);
  useLayoutEffect(
    () => chart.current?.update(content),
    [trace, JSON.stringify([span, unit, bands, threshold, limits, normal, isStepped])],
  );

  const range = extremes(trace, span)?.map((value) => formatQuantity(value));
  const summary = range && `${[...new Set(range)].join(' to ')} ${unit ?? ''}`.trim();
  return h(
    'figure',
    { class: 'card chart' },
    h(
      'figcaption',
      null,
      h('h3', null, title, unit && h('span', { class: 'muted' }, ` (${unit})`)),
      present && h('span', null, h('span', { class: 'muted' }, 'Now '), presentWords(present)),
    ),
    props.children,
    h(
      'p',
      { class: 'muted readings' },
      h('span', { ref: readout, class: 'readout' }),
      h('span', { class: 'extremes' }, summary && `In view: ${summary}`),
    ),
    h(
      'div',
      { class: 'plot-frame' },
      h('div', { ref: holder, class: 'plot', role: 'img', 'aria-label': `Chart of ${title}` }),
      h('div', { class: 'flags' }, props.hasLinks && alarms.filter(concerns).map((alarm) => flag(alarm, span))),
      !range && h('p', { class: 'blank muted' }, props.blank),
    ),
  );
}
