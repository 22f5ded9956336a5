// The pieces that every view is made of.
import { type ComponentChild, type ComponentChildren, h } from 'preact';
import type { HoldReason, Priority } from '../../alarms/event.ts';
import type { Status } from '../../status/status.ts';

export interface ViewProps {
  /** `status.time` is "now". */
  readonly status: Status;
  /** The query of the hash route. */
  readonly query: URLSearchParams;
}

/** Each tone has its own shape as well as its own colour. */
export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'quiet';

const CIRCLE = 'M12 2a10 10 0 1 0 .01 0';
const ICONS = {
  good: `${CIRCLE}M7.5 12.5l3 3 6-7`,
  warn: 'M12 3 2 21h20zM12 10v4m0 3.5v.01',
  bad: 'M8 2h8l6 6v8l-6 6H8l-6-6V8zM12 7v6m0 4v.01',
  info: `${CIRCLE}M12 7v5l3 3`,
  quiet: `${CIRCLE}M10 9v6m4-6v6`,
  overview: 'M3 11l9-8 9 8M5 10v11h5v-6h4v6h5V10',
  alarms: 'M4 18h16l-2-3v-5a6 6 0 0 0-12 0v5zM10 21h4',
  trends: 'M3 3v18h18M7 15l4-6 4 4 5-8',
  buses: 'M2 12h4V6h6v12h6v-6h4',
  demo: 'M13 2 4 14h7l-1 8 10-12h-7z',
};
export type IconName = keyof typeof ICONS;

export const icon = (name: IconName): ComponentChild =>
  h('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': true }, h('path', { d: ICONS[name] }));

export const badge = (tone: Tone, text: string): ComponentChild =>
  h('span', { class: `badge ${tone}` }, icon(tone), text);

export const priorityTone = (priority: Priority): Tone =>
  priority === 'critical' || priority === 'high' ? 'bad' : 'warn';

export const HOLD_WORDS: Record<HoldReason, string> = {
  shadow: 'held: on trial',
  shelved: 'held: shelved',
  maintenance: 'held: maintenance',
  grouped: 'held: part of another alarm',
  flood: 'held: alarm flood',
  weather: 'held: weather',
};

/** A titled box. Its children are padded, except a `ul.rows`. */
export const card = (title: string, ...children: ComponentChildren[]): ComponentChild =>
  h('section', { class: 'card', key: title }, h('h2', null, title), ...children);

export const muted = (...children: ComponentChildren[]): ComponentChild => h('p', { class: 'muted' }, ...children);

/** Nothing without a text. */
export const notice = (tone: Tone, text?: string): ComponentChild =>
  text ? h('p', { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : undefined }, icon(tone), text) : undefined;

/** Labelled figures. One without a value is left out. */
export const facts = (pairs: Record<string, ComponentChildren>): ComponentChild =>
  h(
    'dl',
    { class: 'facts' },
    Object.entries(pairs).map(
      ([label, value]) => value !== undefined && h('div', null, h('dt', null, label), h('dd', null, value)),
    ),
  );

/** Nothing without rows. */
export const rowsCard = (title: string, rows: readonly ComponentChild[]): ComponentChild =>
  rows.length > 0 && card(title, h('ul', { class: 'rows' }, rows));

export const titledRow = (
  title: string,
  state: ComponentChild,
  body: ComponentChildren,
  button?: ComponentChild,
): ComponentChild =>
  h(
    'li',
    { key: title },
    h('div', { class: 'grow' }, h('div', { class: 'buttons' }, h('h3', null, title), state), body),
    button,
  );
