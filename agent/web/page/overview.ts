import { type ComponentChild, h } from 'preact';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { StandingAlarm } from '../../alarms/event.ts';
import { lingeringWords, stateWords } from '../../status/monitor-state.ts';
import type { Status } from '../../status/status.ts';
import { acknowledgeButton, endButton, maintenanceButton, relearnButton } from './actions.ts';
import { alarmRow } from './alarm-list.ts';
import { Devices } from './devices.ts';
import { counted, formatBytes, formatSpan, formatTime } from './format.ts';
import { badge, card, facts, muted, notice, rowsCard, titledRow, type ViewProps } from './parts.ts';
import { byUrgency } from './verdict.ts';

const STATE_TONES = { 'in alarm': 'bad', learning: 'info', watching: 'good' } as const;

function silenceRow({ kind, target, by, reason, to }: Status['silences'][number], now: string): ComponentChild {
  return titledRow(
    kind === 'shelf' ? `${target} is shelved` : `Maintenance of ${target ?? 'the whole site'}`,
    badge('info', `${formatSpan(now, to)} left`),
    muted(`Until ${formatTime(to)} · set by ${by}${reason ? `: ${reason}` : ''}`),
    endButton(kind === 'shelf' ? 'shelve' : kind, target),
  );
}

function monitorRow(monitor: Status['monitors'][number]): ComponentChild {
  const { name, kind, state, score, threshold, progress = 0, detail, blind, canRelearn } = monitor;
  const isLearning = state === 'learning';
  const scoring =
    typeof score === 'number' &&
    threshold &&
    `score ${formatQuantity(score, '', 3)}, threshold ${formatQuantity(threshold, '', 3)}`;
  return titledRow(
    name,
    badge(blind && state !== 'in alarm' ? 'warn' : STATE_TONES[state], stateWords(monitor)),
    [
      isLearning && h('progress', { value: progress, 'aria-label': `${name} learning` }),
      muted([kind, scoring, lingeringWords(monitor), detail].filter(Boolean).join(' · ')),
    ],
    canRelearn && relearnButton(name),
  );
}

function uplinkRow({ name, connected, backlog, problem, usage, telemetry }: Status['uplinks'][number]): ComponentChild {
  const frames = telemetry ? ` and ${counted(telemetry.backlog, 'frame')}` : '';
  const budget = usage?.budget ? ` of ${formatBytes(usage.budget)}` : '';
  return titledRow(name, connected ? badge('good', 'connected') : badge('warn', 'not connected'), [
    muted(`${counted(backlog, 'event')}${frames} waiting`, usage && ` · ${formatBytes(usage.today)}${budget} today`),
    notice('warn', problem ?? telemetry?.problem),
  ]);
}

function gatewayCard({ store, version, started, time, clock, modbusServer }: Status): ComponentChild {
  const unstored = store.dropped?.unstored;
  return card(
    'Gateway',
    notice('bad', store.problem && `The store cannot write: ${store.problem}`),
    notice('warn', unstored ? `So far the disk has refused ${counted(unstored, 'reading')}.` : ''),
    notice('warn', modbusServer?.problem && `Modbus server: ${modbusServer.problem}`),
    facts({
      Storage: formatBytes(store.bytes),
      'Storage limit': store.limit && formatBytes(store.limit),
      'Free on disk': store.free === undefined ? undefined : formatBytes(store.free),
      Clock: clock === 'unsynchronised' ? badge('warn', 'not set') : clock,
      'Running for': started && formatSpan(started, time),
      Version: `Picket ${version}`,
    }),
    h('div', { class: 'buttons' }, maintenanceButton()),
  );
}

export function Overview({ status }: ViewProps): ComponentChild {
  const { time, alarms, held, silences, monitors, uplinks } = status;
  const row = (alarm: StandingAlarm): ComponentChild =>
    alarmRow({ ...alarm, raised: alarm.since }, time, !alarm.held && acknowledgeButton(alarm));
  return [
    rowsCard('Standing alarms', byUrgency(alarms).map(row)),
    rowsCard('Held and silenced', [
      ...silences.map((silence) => silenceRow(silence, time)),
      ...byUrgency(held).map(row),
    ]),
    h(
      'div',
      { class: 'columns', key: 'columns' },
      h(Devices, { status }),
      h(
        'div',
        { class: 'stack' },
        rowsCard('Monitors', monitors.map(monitorRow)),
        rowsCard('Uplinks', uplinks.map(uplinkRow)) ||
          card('Uplinks', muted('None is configured. Alarms stay on this gateway.')),
        gatewayCard(status),
      ),
    ),
  ];
}
