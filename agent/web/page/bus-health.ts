import { type ComponentChild, h } from 'preact';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { formatSpan } from './format.ts';
import { badge, facts, muted, notice, type ViewProps } from './parts.ts';
import { type DeviceCondition, deviceConditions, worstFirst } from './verdict.ts';

const COUNTS = [
  ['polls', 'Polls'],
  ['failed', 'Failed'],
  ['timeouts', 'Timeouts'],
  ['damaged', 'CRC errors'],
  ['exceptions', 'Exceptions'],
  ['late', 'Late replies'],
  ['skipped', 'Skipped'],
] as const;

const latency = (span?: number): string => (span === undefined ? '–' : formatQuantity(span, 'ms', 2));

function deviceCard({ name, health, tone, text }: DeviceCondition, now: string): ComponentChild {
  if (!health) return undefined;
  const { bus, recent, lastGoodTime } = health;
  const rows = COUNTS.filter(([key]) => health[key] !== undefined).map(([key, label]) =>
    h(
      'tr',
      { class: key !== 'polls' && recent?.[key] ? 'warn' : undefined },
      h('th', { scope: 'row' }, label),
      [recent, health].map((counts) => h('td', null, counts?.[key]?.toLocaleString('en') ?? '–')),
    ),
  );
  const heads = [recent ? `Last ${formatSpan(0, recent.span)}` : 'Lately', 'In all'];
  return h(
    'section',
    { class: 'card', key: name },
    h('div', { class: 'buttons' }, h('h2', null, name), badge(tone, text), bus && muted(`on ${bus}`)),
    notice('warn', health.hint),
    health.problem && muted(`Last poll: ${health.problem}`),
    facts({
      Latency: latency(recent?.typicalLatency),
      Slowest: latency(recent?.worstLatency),
      'Last good': lastGoodTime ? `${formatSpan(lastGoodTime, now)} ago` : 'never',
    }),
    h(
      'table',
      { class: 'counts' },
      h(
        'thead',
        null,
        h(
          'tr',
          null,
          h('td', null),
          heads.map((head) => h('th', null, head)),
        ),
      ),
      h('tbody', null, rows),
    ),
  );
}

export function BusHealth({ status }: ViewProps): ComponentChild {
  const devices = deviceConditions(status).sort(worstFirst);
  return [
    h(
      'div',
      null,
      h('h1', null, 'Bus health'),
      muted('Devices in trouble come first. Latency includes the wait for the bus.'),
    ),
    h(
      'div',
      { class: 'tiles' },
      devices.map((device) => deviceCard(device, status.time)),
    ),
  ];
}
