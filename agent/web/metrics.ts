import { SECOND } from '../../foundation/duration.ts';
import { PRIORITIES } from '../alarms/event.ts';
import type { Status } from '../status/status.ts';

/** A sample with no value is left out. */
type Value = number | boolean | null | undefined;
type Family<Item> = readonly [name: string, help: string, value: (item: Item) => Value];

const MICROSECONDS_PER_SECOND = 1e6;
const seconds = (time?: number): Value => (time === undefined ? time : time / SECOND);
const timestamp = (iso?: string): Value => seconds(iso ? Date.parse(iso) : undefined);
const label = (name: string, text = ''): string =>
  `${name}="${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The status in Prometheus's text format. */
export function metrics(status: Status): { type: string; body: string } {
  const { store, alarms, held } = status;
  let body = '';

  /** A name that ends in `_total` is a counter. */
  function write<Item>(
    prefix: string,
    items: readonly Item[],
    labelsOf: (item: Item) => string,
    ...families: Family<Item>[]
  ): void {
    const labels = items.map(labelsOf);
    for (const [suffix, help, read] of families) {
      const name = `${prefix}_${suffix}`;
      body += `# HELP ${name} ${help}.\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`;
      items.forEach((item, index) => {
        const value = Number(read(item) ?? Number.NaN);
        if (Number.isFinite(value)) body += `${name}${labels[index] && `{${labels[index]}}`} ${value}\n`;
      });
    }
  }
  const writeOne = (prefix: string, ...families: Family<null>[]): void => write(prefix, [null], () => '', ...families);

  write('picket', [status], ({ gateway, version }) => `${label('gateway', gateway)},${label('version', version)}`, [
    'build_info',
    'Always 1',
    () => 1,
  ]);
  writeOne(
    'picket',
    ['polling', '0 once polling has hung', () => status.isPolling],
    ['clock_synchronised', '1 while the clock is trusted', () => status.clock === 'synchronised'],
    ['events_total', 'Events journalled', () => status.seq],
    ['store_writable', '0 while the store cannot write', () => !store.problem],
    ['store_bytes', 'Size of the database', () => store.bytes],
    ['store_limit_bytes', 'The most that it may take', () => store.limit],
    ['store_free_bytes', 'Free space on its disk', () => store.free],
    ['store_unstored_readings_total', 'Readings that the disk refused', () => store.dropped?.unstored],
  );
  write(
    'picket_device',
    status.devices,
    ({ name, bus }) => `${label('device', name)},${label('bus', bus)}`,
    ['up', '0 while its polls give no value', ({ polls, outage }) => (polls > 0 ? !outage : undefined)],
    ['polls_total', 'Polls', ({ polls }) => polls],
    ['failed_polls_total', 'Polls in which a request failed', ({ failed }) => failed],
    ['skipped_polls_total', 'Polls that there was no time for', ({ skipped }) => skipped],
    ['timeouts_total', 'Requests with no reply', ({ timeouts }) => timeouts],
    ['damaged_replies_total', 'Replies lost to a CRC error or noise', ({ damaged }) => damaged],
    ['exceptions_total', 'Requests refused', ({ exceptions }) => exceptions],
    ['late_replies_total', 'Late or duplicated replies', ({ late }) => late],
    ['latency_seconds', 'Median time of recent polls', ({ recent }) => seconds(recent?.typicalLatency)],
    ['worst_latency_seconds', 'Longest recent poll', ({ recent }) => seconds(recent?.worstLatency)],
    ['last_good_timestamp_seconds', 'When it last gave a value', ({ lastGoodTime }) => timestamp(lastGoodTime)],
  );
  write('picket_point', status.points, ({ point, unit }) => `${label('point', point)},${label('unit', unit)}`, [
    'value',
    'The latest reading, absent unless it is good',
    ({ value }) => value,
  ]);
  write(
    'picket_monitor',
    status.monitors,
    ({ name, kind }) => `${label('monitor', name)},${label('kind', kind)}`,
    ['learning', '1 while it has no model', ({ state }) => state === 'learning'],
    ['in_alarm', '1 while it is in alarm, even a held one', ({ state }) => state === 'in alarm'],
    ['blind', '1 while it lacks the readings to judge by', ({ blind }) => blind ?? false],
    ['score', 'Its latest score', ({ score }) => score],
    ['threshold', 'The score at which it alarms', ({ threshold }) => threshold],
  );
  write(
    'picket_alarms',
    PRIORITIES,
    (priority) => label('priority', priority),
    [
      'standing',
      'Standing alarms that are not held',
      (level) => alarms.filter(({ priority }) => priority === level).length,
    ],
    [
      'unacknowledged',
      'Those of them that nobody has acknowledged',
      (level) => alarms.filter(({ priority, acknowledged }) => priority === level && !acknowledged).length,
    ],
    ['held', 'Alarms that page nobody for now', (level) => held.filter(({ priority }) => priority === level).length],
  );
  write(
    'picket_uplink',
    status.uplinks,
    ({ name, type }) => `${label('uplink', name)},${label('type', type)}`,
    ['connected', '1 while it is connected', ({ connected }) => connected],
    ['backlog_events', 'Events waiting', ({ backlog }) => backlog],
    ['backlog_frames', 'Frames of telemetry waiting', ({ telemetry }) => telemetry?.backlog],
    ['sent_bytes_total', 'Bytes sent', ({ usage }) => usage?.sent],
    ['received_bytes_total', 'Bytes received', ({ usage }) => usage?.received],
    ['today_bytes', 'Bytes both ways in this UTC day', ({ usage }) => usage?.today],
    ['budget_bytes', 'Its daily budget', ({ usage }) => usage?.budget],
  );
  const { user, system } = process.cpuUsage();
  writeOne(
    'process',
    ['cpu_seconds_total', 'User and system CPU time', () => (user + system) / MICROSECONDS_PER_SECOND],
    ['resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss()],
    ['start_time_seconds', 'When the process started', () => seconds(performance.timeOrigin)],
  );
  return { type: 'text/plain; version=0.0.4; charset=utf-8', body };
}
