import { type ComponentChild, h } from 'preact';
import { useState } from 'preact/hooks';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { PointStatus } from '../../status/status.ts';
import { counted, formatSpan, missingWords, trendsLink } from './format.ts';
import { badge, card, muted, notice, type ViewProps } from './parts.ts';
import { type DeviceCondition, deviceConditions, worstFirst } from './verdict.ts';

/** On a site with more points than this, devices start folded and can be searched. */
const FEW_POINTS = 40;
const FEW_COMPUTED = 6;
const MOST_FOUND = 200;

const pointLink = (
  { point, value, unit, state, quality }: PointStatus,
  label: string,
  isComputed = false,
): ComponentChild =>
  h(
    'a',
    { key: point, href: trendsLink([point]) },
    h('span', null, label),
    value === null
      ? h('span', { class: `missing ${isComputed ? 'quiet' : 'warn'}` }, missingWords(quality))
      : h('b', null, state ?? formatQuantity(value, unit)),
  );

function Device(props: DeviceCondition & { now: string; startsOpen: boolean }): ComponentChild {
  const { name, points, health, tone, text, now } = props;
  const [open, setOpen] = useState(props.startsOpen && (health !== undefined || points.length <= FEW_COMPUTED));
  const lastGood = tone === 'bad' && health?.lastGoodTime;
  return h(
    'details',
    { open, onToggle: (event: Event) => setOpen((event.target as HTMLDetailsElement).open) },
    h('summary', null, h('h3', null, name), muted(counted(points.length, 'point')), health ? badge(tone, text) : text),
    open && [
      notice('warn', health?.hint ?? health?.problem),
      lastGood && muted(`The last good reading was ${formatSpan(lastGood, now)} ago.`),
      h(
        'div',
        { class: 'points' },
        points.map((point) => pointLink(point, point.point.slice(name.length + 1), !health)),
      ),
    ],
  );
}

export function Devices({ status }: Pick<ViewProps, 'status'>): ComponentChild {
  const [sought, setSought] = useState('');
  const startsOpen = status.points.length <= FEW_POINTS;
  const found = sought ? status.points.filter(({ point }) => point.toLowerCase().includes(sought)) : [];
  const onInput = (event: Event): void => setSought((event.target as HTMLInputElement).value.trim().toLowerCase());
  const devices = deviceConditions(status);
  // On a small site each keeps its place, so that nothing jumps when one poll fails.
  if (!startsOpen) devices.sort(worstFirst);
  return card(
    'Devices',
    !startsOpen && h('input', { type: 'search', placeholder: 'Find a point', 'aria-label': 'Find a point', onInput }),
    sought
      ? [
          muted(`${counted(found.length, 'point')} found${found.length > MOST_FOUND ? `, ${MOST_FOUND} shown` : ''}.`),
          h(
            'div',
            { class: 'points' },
            found.slice(0, MOST_FOUND).map((point) => pointLink(point, point.point)),
          ),
        ]
      : h(
          'div',
          null,
          devices.map((device) => h(Device, { ...device, key: device.name, now: status.time, startsOpen })),
        ),
  );
}
