import { type ComponentChild, h } from 'preact';
import type { Span } from '../../charts/chart-data.ts';
import { muted } from './parts.ts';

/** In milliseconds: a second, and ten years. */
const SHORTEST = 1000;
const LONGEST = 3650 * 86_400_000;
const SPAN_FORMAT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });

/** The nearest span that can be drawn, in whole milliseconds and ending by `now`. */
export function withinReach({ from, to }: Span, now: number): Span {
  const length = Math.round(Math.min(LONGEST, Math.max(SHORTEST, to - from)));
  const end = Math.max(length, Math.min(now, Math.round((from + to + length) / 2)));
  return { from: end - length, to: end };
}

/** Each moves the start and the end by a share of the span's length. */
const MOVES = [
  ['Earlier', 'M15 5l-7 7 7 7', -0.5, -0.5],
  ['Zoom out', 'M5 12h14', -0.5, 0.5],
  ['Zoom in', 'M5 12h14M12 5v14', 0.25, -0.25],
  ['Later', 'M9 5l7 7-7 7', 0.5, 0.5],
] as const;

/** The span in words, with buttons that move it. */
export function spanControls(span: Span, show: (span: Span) => void, more: ComponentChild, note = ''): ComponentChild {
  const { from, to } = span;
  const buttons = MOVES.map(([title, path, start, end]) =>
    h(
      'button',
      {
        class: 'move',
        title,
        'aria-label': title,
        onClick: () => show({ from: from + start * (to - from), to: to + end * (to - from) }),
      },
      h('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': true }, h('path', { d: path })),
    ),
  );
  return h(
    'div',
    { class: 'span-controls' },
    muted(SPAN_FORMAT.formatRange(from, to), h('b', { role: 'status' }, note && ` ${note}`)),
    h('div', { class: 'buttons' }, buttons, more),
  );
}

const KEY_WORDS = {
  band: 'Alarm',
  faint: 'Alarm on other points',
  normal: 'Normal range',
  limit: 'Limit or threshold',
};

/** What the shadings and lines mean, for those that are drawn. */
export const chartKey = (drawn: Partial<Record<keyof typeof KEY_WORDS, unknown>>): ComponentChild =>
  h(
    'p',
    { class: 'muted chart-key' },
    Object.entries(KEY_WORDS).map(
      ([kind, words]) =>
        !!drawn[kind as keyof typeof KEY_WORDS] && h('span', null, h('i', { class: `key-${kind}` }), words),
    ),
    h('span', null, 'Drag across a chart to zoom.'),
  );
