import { type ComponentChild, type ComponentChildren, h } from 'preact';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { Event } from '../../alarms/event.ts';
import type { Status } from '../../status/status.ts';
import type { AlarmDetail } from '../api.ts';
import {
  acknowledgeButton,
  endButton,
  maintenanceButton,
  normalButton,
  relearnButton,
  shelveButton,
} from './actions.ts';
import { AlarmCharts, evidenceTime } from './alarm-view-charts.ts';
import { alarmLink, formatSpan, formatTime } from './format.ts';
import { usePoll } from './gateway.ts';
import { badge, card, facts, HOLD_WORDS, muted, notice, priorityTone, type ViewProps } from './parts.ts';

/** In milliseconds. */
const REFRESH = 5000;
const EVENT_WORDS: Record<string, string> = {
  'alarm.raised': 'Raised',
  'alarm.cleared': 'Cleared',
  'alarm.acknowledged': 'Acknowledged',
  'alarm.normal': 'Marked as normal',
};

const titleOf = (monitor: string): string =>
  monitor.replace(/^silent:(.*)/, '$1 stopped giving readings').replace(/^blind:(.*)/, '$1 could not be read');

const eventRow = ({ seq, type, time, message, held, clock }: Event): ComponentChild =>
  h(
    'li',
    { key: seq },
    h(
      'div',
      { class: 'grow' },
      h('h3', null, EVENT_WORDS[type] ?? type, held && ` (${HOLD_WORDS[held]})`),
      h('p', null, message),
    ),
    muted(formatTime(time), clock && ', by a clock that was not synchronised'),
  );

/** Only what the gateway would accept, and would change something. */
function actions(alarm: AlarmDetail, status: Status): ComponentChildren {
  const { monitor, cleared, events } = alarm;
  const asset = events.find((event) => event.asset)?.asset;
  const isConfigured = status.monitors.some(({ name }) => name === monitor);
  const isDead = status.devices.some(({ name }) => monitor === `silent:${name}`);
  const learns = alarm.learns && isConfigured;
  const canRelearn = status.monitors.some((other) => other.name === monitor && other.canRelearn);
  const shelf = status.silences.find(({ kind, target }) => kind === 'shelf' && target === monitor);
  const work = status.silences.find(({ kind, target }) => kind === 'maintenance' && (!target || target === asset));
  const inForce = (words: string, end: ComponentChild): ComponentChild =>
    h('div', { class: 'buttons' }, notice('quiet', words), end);
  return [
    h(
      'div',
      { class: 'buttons' },
      !cleared && acknowledgeButton(alarm),
      !shelf && (isConfigured || isDead || !cleared) && shelveButton(monitor),
      learns && !events.some(({ type }) => type === 'alarm.normal') && normalButton(alarm, canRelearn),
      !work && (learns || isDead) && maintenanceButton(asset),
      canRelearn && relearnButton(monitor),
      isDead && h('a', { class: 'button', href: '#/buses' }, 'Bus health'),
    ),
    shelf && inForce(`Shelved by ${shelf.by} until ${formatTime(shelf.to)}.`, endButton('shelve', monitor)),
    work &&
      inForce(
        `Maintenance of ${work.target ?? 'the site'} lasts until ${formatTime(work.to)}.`,
        endButton('maintenance', work.target),
      ),
  ];
}

function summary(alarm: AlarmDetail, status: Status): ComponentChild {
  const { priority, message, raised, cleared, held, acknowledged, evidence, events } = alarm;
  const { fault, origin, began, score, threshold } = evidence ?? {};
  const group = held === 'grouped' && events.findLast((event) => event.group)?.group;
  const isMarked = events.some(({ type }) => type === 'alarm.normal');
  const isScored = alarm.learns && score != null && threshold != null;
  return h(
    'section',
    { class: 'card' },
    h(
      'div',
      { class: 'buttons' },
      cleared ? badge('good', 'cleared') : badge('bad', 'standing'),
      badge(cleared ? 'quiet' : priorityTone(priority), `${priority} priority`),
      isMarked && badge('info', 'marked as normal'),
      held && badge('quiet', HOLD_WORDS[held]),
      group && h('a', { href: alarmLink(group) }, 'See that alarm'),
    ),
    h('p', { class: 'what-happened' }, message),
    isMarked &&
      !cleared &&
      notice('info', 'It stands until the monitor finds the readings normal. Shelve it meanwhile if need be.'),
    facts({
      Began: began && formatTime(evidenceTime(alarm, began)),
      Raised: formatTime(raised),
      [cleared ? 'Lasted' : 'Standing for']: formatSpan(raised, cleared ?? status.time),
      Acknowledged: acknowledged && `by ${acknowledged.by}`,
      'Likely fault': fault && (origin ? `${fault}, in the ${origin}` : fault),
      'Score when raised': isScored ? `${formatQuantity(score)} (threshold ${formatQuantity(threshold)})` : undefined,
    }),
    actions(alarm, status),
  );
}

/** One alarm: what happened, what can be done about it, the readings around it and its events. */
export function AlarmView({ status, id }: Pick<ViewProps, 'status'> & { readonly id: string }): ComponentChild {
  const path = `api/alarms/${encodeURIComponent(id)}`;
  const polled = usePoll<AlarmDetail>(path, REFRESH);
  const alarm = polled.path === path ? polled.data : undefined;
  return h(
    'div',
    { class: 'stack alarm-page' },
    h('div', null, h('a', { href: '#/alarms' }, 'All alarms'), h('h1', null, alarm ? titleOf(alarm.monitor) : 'Alarm')),
    notice('bad', polled.error),
    alarm
      ? [
          summary(alarm, status),
          alarm.blame.length + alarm.inputs.length > 0 && h(AlarmCharts, { key: id, alarm, status }),
          card('Timeline', h('ul', { class: 'rows' }, alarm.events.map(eventRow))),
        ]
      : !polled.error && muted('Loading…'),
  );
}
