import uPlot from 'uplot';
import type { Span, Trace } from './chart-data.ts';
import { type Band, colour, drawBands, drawLimit, drawNormal } from './chart-layers.ts';
import { zoomByTouch } from './touch-zoom.ts';

export interface ChartContent {
  readonly trace: Trace;
  readonly span: Span;
  readonly bands: readonly Band[];
  /** Makes the line a score. Drawn dashed, and always in view. */
  readonly threshold?: number;
  /** Drawn dashed, and always in view. */
  readonly limits?: readonly number[];
  /** Shaded, and always in view. */
  readonly normal?: { readonly low: number; readonly high: number };
  /** A value holds until the next, as a state does. */
  readonly isStepped?: boolean;
  readonly unit?: string;
}

export interface ChartPlan extends ChartContent {
  /** Where the time and value under the pointer are written. */
  readonly readout: Element;
  readonly onZoom: (span: Span) => void;
  /** Times are in the browser's zone, and otherwise in UTC. */
  readonly isLocal?: boolean;
}

export interface TimeChart {
  show(span: Span): void;
  /** Redraws in place. What `needsLogarithms` says of the content must stay the same. */
  update(content: ChartContent): void;
  destroy(): void;
}

const FONT = '11px system-ui, sans-serif';
/** A score this many times its threshold would flatten the rest, so the axis turns logarithmic. */
const WIDE_RANGE = 20;
const MOST_POWER_TICKS = 5;

function stampOf(time: number, isLocal?: boolean): string {
  const behind = isLocal ? new Date(time).getTimezoneOffset() * 60_000 : 0;
  return new Date(time - behind).toISOString();
}

export function formatTime(time: number, isLocal?: boolean): string {
  return stampOf(time, isLocal).slice(0, 19).replace('T', ' ');
}

/** The clock, over the date wherever that changes. */
function timeLabels(stamps: string[], step: number): string[] {
  return stamps.map((stamp, at) => {
    const date = stamp.slice(0, 10);
    if (step >= 86_400_000) return date;
    const clock = stamp.slice(11, step < 1000 ? 23 : step < 60_000 ? 19 : 16);
    return stamps[at - 1]?.startsWith(date) ? clock : `${clock}\n${date}`;
  });
}

/** Whole digits are never rounded away, or a meter's total would not be seen to move. */
const rounded = (value: number): number => (Math.abs(value) >= 1e7 ? Math.round(value) : Number(value.toPrecision(7)));

function valueLabel(value: number | null): string {
  if (value === null) return '';
  const [plain, short] = [String(rounded(value)), value.toExponential(1)];
  return Math.abs(value) >= 1e7 && Number(short) === value ? short : plain;
}

/** In pixels. It is the same for labels of up to seven characters, so that stacked charts line up. */
function axisWidth(_plot: uPlot, labels: string[] | null): number {
  return 9 + 7 * Math.max(7, ...(labels ?? []).map((label) => label.length));
}

/** For the logarithmic axis: zero and a few powers of ten, where uPlot would crowd in every digit. */
function powerTicks(plot: uPlot, _axis: number, _low: number, high: number): number[] {
  const first = Math.round(Math.log10(plot.scales.y.asinh ?? 1));
  const powers = Math.floor(Math.log10(high)) - first + 1;
  const stride = Math.max(1, Math.ceil(powers / MOST_POWER_TICKS));
  return [0, ...Array.from({ length: Math.ceil(powers / stride) }, (_, at) => 10 ** (first + at * stride))];
}

export function needsLogarithms({ trace, threshold = 0 }: ChartContent): boolean {
  return threshold > 0 && trace.values.some((value) => value !== null && value > WIDE_RANGE * threshold);
}

/** `low` and `high` are those of the readings in view, if there are any. */
function valueRange(content: ChartContent, low: number | null, high: number | null): uPlot.Range.MinMax {
  const { threshold, limits = [], normal, isStepped } = content;
  if (threshold !== undefined) {
    const headroom = needsLogarithms(content) ? 1.5 : 1.15;
    return [Math.min(0, low ?? 0), headroom * Math.max(high ?? 0, threshold) || 1];
  }
  if (isStepped) return [Math.min(0, low ?? 0) - 0.15, Math.max(1, high ?? 1) + 0.15];
  const levels = [low, high, normal?.low, normal?.high, ...limits].filter((level) => level != null);
  return levels.length ? uPlot.rangeNum(Math.min(...levels), Math.max(...levels), 0.1, true) : [0, 1];
}

function columnsOf({ steps, values }: Trace): uPlot.AlignedData {
  const times = [...steps];
  for (let at = 1; at < times.length; at++) times[at] += times[at - 1];
  return [times, values];
}

/** A reading between two gaps has no line to be seen by. */
function loneReadings({ data: [, values] }: uPlot): number[] {
  return [...values].flatMap((value, at) => (value != null && (values[at - 1] ?? values[at + 1]) == null ? at : []));
}

/** One line against time. It fills `holder`, follows the colour scheme, and shares its cursor with the others. */
export function timeChart(holder: HTMLElement, plan: ChartPlan): TimeChart {
  const { readout, onZoom, isLocal } = plan;
  let content: ChartContent = plan;
  const axis = {
    font: FONT,
    stroke: () => colour('muted'),
    grid: { stroke: () => colour('grid'), width: 1 },
    ticks: { show: false },
  };
  const size = (): { width: number; height: number } => ({ width: holder.clientWidth, height: holder.clientHeight });
  const stroke = (): string => colour(content.threshold === undefined ? 'signal' : 'score');
  const paths: uPlot.Series.PathBuilder = (...line) =>
    (content.isStepped ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.())?.(...line) ?? null;
  const writeReadout = ({ cursor: { idx }, data: [times, values] }: uPlot): void => {
    const value = values[idx ?? -1];
    const reading = value == null ? 'no reading' : `${rounded(value)} ${content.unit ?? ''}`.trim();
    readout.textContent = value === undefined ? '' : `${formatTime(times[idx ?? 0], isLocal)}  ${reading}`;
  };
  const clearSelection = (): void => plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  const zoomToSelection = ({ select: { left, width }, posToVal }: uPlot): void => {
    clearSelection();
    if (width >= 5) onZoom({ from: posToVal(left, 'x'), to: posToVal(left + width, 'x') });
  };
  const drawBehind = (plot: uPlot): void => {
    if (content.normal) drawNormal(plot, content.normal);
    drawBands(plot, content.bands);
  };
  const drawLimits = (plot: uPlot): void => {
    for (const limit of [content.threshold ?? [], content.limits ?? []].flat()) drawLimit(plot, limit);
  };
  const isWide = needsLogarithms(plan);
  const logarithmic = isWide && { distr: 4, asinh: 10 ** Math.floor(Math.log10(plan.threshold ?? 1)) };
  const valueTicks = isWide && { splits: powerTicks, filter: (_plot: uPlot, ticks: number[]) => ticks };
  const options: uPlot.Options = {
    ...size(),
    ms: 1,
    ...(!isLocal && { tzDate: (time) => uPlot.tzDate(new Date(time), 'Etc/UTC') }),
    legend: { show: false },
    padding: [8, 16, 0, 0],
    cursor: { y: false, sync: { key: 'time' }, drag: { setScale: false }, bind: { dblclick: () => null } },
    scales: {
      x: { min: plan.span.from, max: plan.span.to },
      y: { ...logarithmic, range: (_plot, low, high) => valueRange(content, low, high) },
    },
    axes: [
      {
        ...axis,
        size: 42,
        space: 84,
        values: (_plot, ticks, _axis, _space, step) =>
          timeLabels(
            ticks.map((tick) => stampOf(tick, isLocal)),
            step,
          ),
      },
      {
        ...axis,
        filter: (_plot, ticks) => ticks.map((tick) => (content.isStepped && tick % 1 ? null : tick)),
        ...valueTicks,
        size: axisWidth,
        space: 24,
        values: (_plot, ticks) => ticks.map(valueLabel),
      },
    ],
    series: [{}, { stroke, paths, width: 1.25, points: { show: false, filter: loneReadings, size: 4, fill: stroke } }],
    hooks: { drawClear: [drawBehind], draw: [drawLimits], setCursor: [writeReadout], setSelect: [zoomToSelection] },
  };
  const plot = new uPlot(options, columnsOf(plan.trace), holder);
  zoomByTouch(plot, onZoom);
  const resizes = new ResizeObserver(() => plot.setSize(size()));
  resizes.observe(holder);
  const scheme = matchMedia('(prefers-color-scheme: dark)');
  scheme.onchange = () => plot.redraw();
  const show = ({ from, to }: Span): void => plot.setScale('x', { min: from, max: to });
  return {
    show(span) {
      clearSelection();
      show(span);
    },
    update(next) {
      if (next.trace !== content.trace) plot.setData(columnsOf(next.trace), false);
      content = next;
      show(next.span);
    },
    destroy() {
      resizes.disconnect();
      scheme.onchange = null;
      plot.destroy();
    },
  };
}
