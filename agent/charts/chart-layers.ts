// What a chart draws besides its line.
import type uPlot from 'uplot';
import type { Span } from './chart-data.ts';

export interface Band extends Span {
  /** Drawn paler, and not hatched: the alarm blames another signal. */
  readonly isFaint: boolean;
}

/** In CSS pixels. */
const HATCH_SPACING = 9;
const LEAST_BAND_WIDTH = 3;

export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Hatched, so that a band is not told by its colour alone. */
export function drawBands(plot: uPlot, bands: readonly Band[]): void {
  const { ctx, bbox } = plot;
  const { left, top, width, height } = bbox;
  const [strong, faint] = [new Path2D(), new Path2D()];
  for (const { from, to, isFaint } of bands) {
    const start = Math.max(left, plot.valToPos(from, 'x', true));
    const end = Math.min(left + width, plot.valToPos(to, 'x', true));
    if (end < start) continue;
    (isFaint ? faint : strong).rect(start, top, Math.max(end - start, LEAST_BAND_WIDTH * devicePixelRatio), height);
  }
  ctx.save();
  ctx.fillStyle = colour('faint-band');
  ctx.fill(faint);
  ctx.fillStyle = ctx.strokeStyle = colour('band');
  ctx.globalAlpha = 0.5;
  ctx.fill(strong);
  ctx.globalAlpha = 1;
  ctx.clip(strong);
  const hatching = new Path2D();
  for (let x = left - height; x < left + width; x += HATCH_SPACING * devicePixelRatio) {
    hatching.moveTo(x, top + height);
    hatching.lineTo(x + height, top);
  }
  ctx.lineWidth = devicePixelRatio;
  ctx.stroke(hatching);
  // The outline is what shows a band of a few pixels.
  ctx.lineWidth = 3 * devicePixelRatio;
  ctx.stroke(strong);
  ctx.restore();
}

export function drawNormal(plot: uPlot, { low, high }: { readonly low: number; readonly high: number }): void {
  const { ctx, bbox } = plot;
  const [top, bottom] = [high, low].map((level) => Math.round(plot.valToPos(level, 'y', true)));
  ctx.save();
  ctx.fillStyle = colour('normal-band');
  ctx.fillRect(bbox.left, top, bbox.width, bottom - top);
  ctx.fillStyle = colour('good');
  ctx.globalAlpha = 0.5;
  for (const edge of [top, bottom]) ctx.fillRect(bbox.left, edge, bbox.width, devicePixelRatio);
  ctx.restore();
}

/** A dashed line. */
export function drawLimit(plot: uPlot, limit: number): void {
  const { ctx, bbox } = plot;
  const level = plot.valToPos(limit, 'y', true);
  ctx.save();
  ctx.fillStyle = colour('alarm');
  for (let x = 0; x < bbox.width; x += 10 * devicePixelRatio) {
    ctx.fillRect(bbox.left + x, level, 6 * devicePixelRatio, 1.5 * devicePixelRatio);
  }
  ctx.restore();
}
