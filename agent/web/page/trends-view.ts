import { type ComponentChild, h } from 'preact';
import { useRef } from 'preact/hooks';
import type { Span } from '../../charts/chart-data.ts';
import { alarmRow } from './alarm-list.ts';
import { chartKey, spanControls, withinReach } from './chart-controls.ts';
import { ChartFigure } from './chart-figure.ts';
import { seriesQuery, useSeries } from './chart-series.ts';
import { card, muted, notice, type ViewProps } from './parts.ts';
import { MOST_CHARTS, PointPicker } from './trends-picker.ts';
import { fixedRange, liveRange, type Range, RangePicker, rangeIn, spanOf, USUAL_RANGE } from './trends-range.ts';

const USUAL_CHARTS = 4;
const MOST_ALARMS_LISTED = 20;

/** The points that standing alarms name, and then the first measurement of each device. */
export function usualPoints({ points, alarms }: ViewProps['status']): string[] {
  const words = new Set(alarms.flatMap(({ message }) => message.match(/[\p{L}\p{N}_-]+\.[\p{L}\p{N}_-]+/gu) ?? []));
  const measured = points.filter(({ unit, value }) => unit && value !== null).map(({ point }) => point);
  const firsts = measured.filter((point, at) => point.split('.')[0] !== measured[at - 1]?.split('.')[0]);
  const all = points.map(({ point }) => point);
  return [...new Set([...all.filter((point) => words.has(point)), ...firsts, ...measured, ...all])].slice(
    0,
    USUAL_CHARTS,
  );
}

/** Any points over any range. The address holds both, so that Back undoes a zoom and a view can be sent to others. */
export function TrendsView({ status, query }: ViewProps): ComponentChild {
  const now = Date.parse(status.time);
  // Chosen once, so that charts do not change places under the reader.
  const usual = useRef<string[]>([]);
  if (usual.current.length === 0) usual.current = usualPoints(status);
  const named = [...new Set(query.get('points')?.split(',').filter(Boolean) ?? usual.current)];
  const points = named.slice(0, MOST_CHARTS);
  const range = rangeIn(query) ?? USUAL_RANGE;
  const isLive = 'last' in range;
  const span = spanOf(range, now);
  const { series, error, isLoading } = useSeries(points, span, now, JSON.stringify(range));
  const alarms = series?.alarms ?? [];

  const go = (chosen: readonly string[], next: Range): void => {
    location.hash = `/trends?${new URLSearchParams({ points: chosen.join(','), ...next })}`.replace(
      /%2C|%3A/g,
      decodeURIComponent,
    );
  };
  // Moving up to the present goes live.
  const show = (wanted: Span): void => {
    const isAtPresent = isLive ? wanted.to >= span.to : span.to <= now && wanted.to >= now;
    const reached = withinReach(wanted, Math.max(now, span.to));
    go(points, isAtPresent ? liveRange(reached) : fixedRange(reached));
  };
  const live = h(
    'button',
    { 'aria-pressed': isLive, onClick: () => go(points, isLive ? fixedRange(span) : liveRange(span)) },
    'Live',
  );
  const figure = (point: string): ComponentChild => {
    const line = series?.points.find((other) => other.point === point);
    const present = status.points.find((other) => other.point === point);
    return h(ChartFigure, {
      key: point,
      title: point,
      trace: line?.trace,
      unit: line?.unit ?? present?.unit,
      blank: isLoading ? 'Loading…' : error ? 'Could not be loaded.' : 'No readings in this range.',
      present,
      span,
      alarms,
      concerns: ({ blame }) => blame.includes(point),
      hasLinks: true,
      onZoom: show,
    });
  };
  const download = { class: 'button', href: `api/readings.csv?${seriesQuery(points, span)}`, download: '' };
  const hasPoints = points.length > 0;
  return h(
    'div',
    { class: 'stack trends' },
    h('div', { class: 'buttons' }, h('h1', { class: 'grow' }, 'Trends'), hasPoints && h('a', download, 'Download CSV')),
    h(
      'div',
      { class: 'card trend-choices' },
      h(PointPicker, { points: status.points, chosen: points, choose: (chosen) => go(chosen, range) }),
      h(RangePicker, { range, span, choose: (next) => go(points, next) }),
    ),
    !rangeIn(query) && notice('warn', 'The range in this address cannot be read, so the last hour is shown.'),
    named.length > MOST_CHARTS && notice('warn', `Only the first ${MOST_CHARTS} points are drawn.`),
    hasPoints
      ? h(
          'div',
          { class: 'charts', 'aria-busy': isLoading },
          spanControls(span, show, live, isLoading ? 'Loading…' : ''),
          notice('bad', error),
          points.map(figure),
          chartKey({
            band: alarms.some(({ blame }) => blame.some((point) => points.includes(point))),
            faint: alarms.some(({ blame }) => points.some((point) => !blame.includes(point))),
          }),
        )
      : muted(status.points.length > 0 ? 'Choose a point to see its trend.' : 'No device has been read yet.'),
    hasPoints &&
      alarms.length > 0 &&
      card(
        'Alarms in this range',
        alarms.length > MOST_ALARMS_LISTED && muted(`The latest ${MOST_ALARMS_LISTED}. Zoom in to see the others.`),
        h(
          'ul',
          { class: 'rows' },
          alarms
            .toSorted((one, other) => other.raised.localeCompare(one.raised))
            .slice(0, MOST_ALARMS_LISTED)
            .map((alarm) => alarmRow(alarm, status.time)),
        ),
      ),
  );
}
