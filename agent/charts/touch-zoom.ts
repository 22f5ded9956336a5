import type uPlot from 'uplot';
import type { Span } from './chart-data.ts';

/** In CSS pixels. A finger that moves less has tapped. */
const LEAST_SWEEP = 16;

/** uPlot knows only the mouse. One finger sweeps over the stretch to zoom to, and two pinch. */
export function zoomByTouch(plot: uPlot, onZoom: (span: Span) => void): void {
  const { over } = plot;
  const fingers = new Map<number, { place: number; readonly time: number }>();
  let wanted: Span | undefined;
  const placeOf = ({ clientX }: PointerEvent): number =>
    Math.max(0, Math.min(over.clientWidth, clientX - over.getBoundingClientRect().left));
  const mark = (left: number, width: number): void =>
    plot.setSelect({ left, width, top: 0, height: over.clientHeight }, false);

  over.style.touchAction = 'pan-y';
  over.onpointerdown = (event) => {
    const place = placeOf(event);
    if (event.pointerType === 'touch') fingers.set(event.pointerId, { place, time: plot.posToVal(place, 'x') });
  };
  over.onpointermove = (event) => {
    const moved = fingers.get(event.pointerId);
    if (!moved) return;
    moved.place = placeOf(event);
    const [first, second] = fingers.values();
    if (second) {
      // Each finger stays on the time that it came down on.
      const timePerPixel = (second.time - first.time) / (second.place - first.place);
      if (!(timePerPixel > 0 && timePerPixel < Infinity)) return;
      const from = first.time - first.place * timePerPixel;
      wanted = { from, to: from + over.clientWidth * timePerPixel };
      mark(0, 0);
      plot.setScale('x', { min: wanted.from, max: wanted.to });
      return;
    }
    const began = plot.valToPos(first.time, 'x');
    const [left, right] = [Math.min(began, first.place), Math.max(began, first.place)];
    mark(left, right - left);
    wanted = right - left < LEAST_SWEEP ? undefined : { from: plot.posToVal(left, 'x'), to: plot.posToVal(right, 'x') };
  };
  over.onpointerup = over.onpointercancel = ({ pointerId, type }) => {
    if (!fingers.has(pointerId)) return;
    mark(0, 0);
    // A sweep is cancelled when it turns out to be a scroll. A pinch has already moved the chart.
    if (wanted && (type === 'pointerup' || fingers.size > 1)) onZoom(wanted);
    fingers.clear();
    wanted = undefined;
  };
}
