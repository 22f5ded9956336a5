import uPlot from 'uplot';
import type { Span, Trace } from './chart-data.ts';

export interface Band extends Span {
  /** Drawn paler: the alarm blames another signal. */
  readonly isFaint: boolean;
}

export interface ChartPlan {
  readonly trace: Trace;
  readonly span: Span;
  readonly bands: readonly Band[];
  /** Drawn as a dashed line, and always in view. */
  readonly threshold?: number;
  /** Where the time and value under the pointer are written. */
  readonly readout: Element;
  readonly onZoom: (span: Span) => void;
}

export interface TimeChart {
  show(span: Span): void;
}

const FONT = '11px system-ui, sans-serif';
/** A score this many times its threshold would flatten the rest, so the axis turns logarithmic. */
const WIDE_RANGE = 20;
const MOST_POWER_TICKS = 5;

const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export function formatTime(time: number): string {
  return new Date(time).toISOString().slice(0, 19).replace('T', ' ');
}

/** The clock, over the date wherever that changes. */
function timeLabels(_plot: uPlot, ticks: number[], _axis: number, _space: number, step: number): string[] {
  const stamps = ticks.map((tick) => new Date(tick).toISOString());
  return stamps.map((stamp, at) => {
    const date = stamp.slice(0, 10);
    if (step >= 86_400_000) return date;
    const clock = stamp.slice(11, step < 1000 ? 23 : step < 60_000 ? 19 : 16);
    return stamps[at - 1]?.startsWith(date) ? clock : `${clock}\n${date}`;
  });
}

function valueLabel(value: number | null): string {
  if (value === null) return '';
  return Math.abs(value) >= 1e7 ? value.toExponential(1) : String(Number(value.toPrecision(7)));
}

function drawBands(plot: uPlot, bands: readonly Band[]): void {
  const { left, top, width, height } = plot.bbox;
  const fills = [colour('band'), colour('faint-band')];
  for (const { from, to, isFaint } of bands) {
    const start = Math.max(left, plot.valToPos(from, 'x', true));
    const end = Math.min(left + width, plot.valToPos(to, 'x', true));
    if (end < start) continue;
    plot.ctx.save();
    plot.ctx.fillStyle = fills[Number(isFaint)];
    plot.ctx.fillRect(start, top, Math.max(end - start, 3 * devicePixelRatio), height);
    plot.ctx.restore();
  }
}

function drawThreshold(plot: uPlot, threshold: number): void {
  const { ctx, bbox } = plot;
  const level = plot.valToPos(threshold, 'y', true);
  ctx.save();
  ctx.fillStyle = colour('alarm');
  for (let x = 0; x < bbox.width; x += 10 * devicePixelRatio) {
    ctx.fillRect(bbox.left + x, level, 6 * devicePixelRatio, 1.5 * devicePixelRatio);
  }
  ctx.restore();
}

/** For the logarithmic axis: zero and a few powers of ten, where uPlot would crowd in every digit. */
function powerTicks(plot: uPlot, _axis: number, _low: number, high: number): number[] {
  const first = Math.round(Math.log10(plot.scales.y.asinh ?? 1));
  const powers = Math.floor(Math.log10(high)) - first + 1;
  const stride = Math.max(1, Math.ceil(powers / MOST_POWER_TICKS));
  return [0, ...Array.from({ length: Math.ceil(powers / stride) }, (_, at) => 10 ** (first + at * stride))];
}

function valueScale(values: Trace['values'], threshold?: number): uPlot.Scale {
  if (threshold === undefined) return { range: (_plot, low, high) => uPlot.rangeNum(low ?? 0, high ?? 1, 0.1, true) };
  const isWide = threshold > 0 && values.some((value) => value !== null && value > WIDE_RANGE * threshold);
  const range = (_plot: uPlot, low: number, high: number): uPlot.Range.MinMax => [
    Math.min(0, low),
    (isWide ? 1.5 : 1.15) * Math.max(high, threshold) || 1,
  ];
  return isWide ? { distr: 4, asinh: 10 ** Math.floor(Math.log10(threshold)), range } : { range };
}

/** One line against UTC time. It fills `holder`, follows the colour scheme, and shares its cursor with the others. */
export function timeChart(holder: HTMLElement, plan: ChartPlan): TimeChart {
  const { trace, bands, threshold, readout } = plan;
  const { values } = trace;
  const times = [...trace.steps];
  for (let at = 1; at < times.length; at++) times[at] += times[at - 1];
  // A reading between two gaps has no line to be seen by.
  const lone = values.flatMap((value, at) =>
    value !== null && (values[at - 1] ?? values[at + 1] ?? null) === null ? at : [],
  );
  const axis = {
    font: FONT,
    stroke: () => colour('muted'),
    grid: { stroke: () => colour('grid'), width: 1 },
    ticks: { show: false },
  };
  const size = (): { width: number; height: number } => ({ width: holder.clientWidth, height: holder.clientHeight });
  const stroke = (): string => colour(threshold === undefined ? 'signal' : 'score');
  const writeReadout = ({ cursor: { idx } }: uPlot): void => {
    readout.textContent = idx == null ? '' : `${formatTime(times[idx])}  ${values[idx] ?? 'no reading'}`;
  };
  const zoomToSelection = ({ select, posToVal }: uPlot): void => {
    if (select.width < 5) return;
    plan.onZoom({ from: posToVal(select.left, 'x'), to: posToVal(select.left + select.width, 'x') });
  };
  const scale = valueScale(values, threshold);
  const valueTicks = scale.asinh ? { splits: powerTicks, filter: (_plot: uPlot, ticks: number[]) => ticks } : {};
  const options: uPlot.Options = {
    ...size(),
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), 'Etc/UTC'),
    legend: { show: false },
    padding: [8, 16, 0, 0],
    cursor: { y: false, sync: { key: 'time' }, drag: { setScale: false }, bind: { dblclick: () => null } },
    scales: { x: { min: plan.span.from, max: plan.span.to }, y: scale },
    axes: [
      { ...axis, size: 42, space: 84, values: timeLabels },
      { ...axis, ...valueTicks, size: 58, space: 24, values: (_plot, ticks) => ticks.map(valueLabel) },
    ],
    series: [{}, { stroke, width: 1.25, points: { show: false, filter: lone, size: 4, fill: stroke } }],
    hooks: {
      drawClear: [(plot) => drawBands(plot, bands)],
      draw: threshold === undefined ? [] : [(plot) => drawThreshold(plot, threshold)],
      setCursor: [writeReadout],
      setSelect: [zoomToSelection],
    },
  };
  const plot = new uPlot(options, [times, values], holder);
  new ResizeObserver(() => plot.setSize(size())).observe(holder);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw());
  return {
    show({ from, to }) {
      plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      plot.setScale('x', { min: from, max: to });
    },
  };
}
