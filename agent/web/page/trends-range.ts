// The range of the trends: as the address holds it, and as users choose it.
import { type ComponentChild, h } from 'preact';
import { useState } from 'preact/hooks';
import type { Span } from '../../charts/chart-data.ts';
import { formatTime } from '../../charts/time-chart.ts';
import { withinReach } from './chart-controls.ts';
import { iso, liveEdge } from './chart-series.ts';
import { notice } from './parts.ts';

/** `last`, such as `15m`, is live. */
export type Range = { readonly last: string } | { readonly from: string; readonly to: string };

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PRESETS = { '15m': '15 min', '1h': '1 h', '6h': '6 h', '24h': '24 h', '7d': '7 d', '30d': '30 d', '90d': '90 d' };
export const USUAL_RANGE = { last: '1h' };

const lengthOf = (last: string): number => Number(last.slice(0, -1)) * UNITS[last.slice(-1)];

export const fixedRange = ({ from, to }: Span): Range => ({ from: iso(from), to: iso(to) });

export function liveRange({ from, to }: Span): Range {
  const preset = Object.keys(PRESETS).find((last) => lengthOf(last) === to - from);
  return { last: preset ?? `${Math.round((to - from) / UNITS.s)}s` };
}

/** Nothing if the address names a range that cannot be read. */
export function rangeIn(query: URLSearchParams): Range | undefined {
  const [from, to, last] = ['from', 'to', 'last'].map((key) => query.get(key) ?? '');
  if (from || to) return Date.parse(from) < Date.parse(to) ? { from, to } : undefined;
  if (!last) return USUAL_RANGE;
  return lengthOf(last) > 0 ? { last } : undefined;
}

export function spanOf(range: Range, now: number): Span {
  // A gateway whose clock has gone back holds readings of its future.
  if ('from' in range) return withinReach({ from: Date.parse(range.from), to: Date.parse(range.to) }, Infinity);
  const length = lengthOf(range.last);
  const to = liveEdge(now, length);
  return withinReach({ from: to - length, to }, to);
}

interface RangeProps {
  readonly range: Range;
  readonly span: Span;
  readonly choose: (range: Range) => void;
}

export function RangePicker({ range, span, choose }: RangeProps): ComponentChild {
  // The form keeps the span that it opened with, or a live chart would overwrite what is being typed.
  const [draft, setDraft] = useState<Span>();
  const [error, setError] = useState<string>();
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const [from, to] = [...new FormData(event.target as HTMLFormElement).values()].map((text) => Date.parse(`${text}`));
    setError(from < to ? undefined : 'The start must come before the end.');
    if (from < to) choose(fixedRange({ from, to }));
  };
  const field = (label: string, time: number): ComponentChild => {
    const defaultValue = formatTime(time, true).replace(' ', 'T');
    return h(
      'label',
      null,
      label,
      h('input', { type: 'datetime-local', name: label, step: 1, required: true, defaultValue }),
    );
  };
  const preset = ([last, label]: [string, string]): ComponentChild => {
    const onClick = (): void => {
      setDraft(undefined);
      choose({ last });
    };
    return h('button', { 'aria-pressed': 'last' in range && range.last === last, onClick }, label);
  };
  return h(
    'div',
    { class: 'picker' },
    h(
      'div',
      { class: 'presets', role: 'group', 'aria-label': 'Range' },
      Object.entries(PRESETS).map(preset),
      h('button', { 'aria-expanded': !!draft, onClick: () => setDraft(draft ? undefined : span) }, 'Custom'),
    ),
    draft &&
      h(
        'form',
        { class: 'custom-range', onSubmit },
        field('From', draft.from),
        field('To', draft.to),
        h('button', { class: 'primary' }, 'Show'),
        notice('bad', error),
      ),
  );
}
