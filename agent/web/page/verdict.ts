// Whether the site is well, and if not why.
import { PRIORITIES, type StandingAlarm } from '../../alarms/event.ts';
import type { PointStatus, Status } from '../../status/status.ts';
import { counted } from './format.ts';
import { priorityTone, type Tone } from './parts.ts';

export interface Finding {
  readonly tone: Tone;
  readonly text: string;
}

export interface Verdict extends Finding {
  readonly reasons: readonly string[];
}

const TONES: readonly Tone[] = ['bad', 'warn', 'info', 'good', 'quiet'];
export const worstFirst = (a: Finding, b: Finding): number => TONES.indexOf(a.tone) - TONES.indexOf(b.tone);

/** By priority, then the newest. Acknowledging moves nothing, or a second tap would hit another alarm. */
export const byUrgency = (alarms: readonly StandingAlarm[]): StandingAlarm[] =>
  alarms.toSorted(
    (a, b) => PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority) || b.since.localeCompare(a.since),
  );

export interface DeviceCondition extends Finding {
  readonly name: string;
  readonly points: readonly PointStatus[];
  /** Absent for points that are computed rather than polled. */
  readonly health?: Status['devices'][number];
}

export function deviceConditions({ devices, points: all }: Status): DeviceCondition[] {
  const groups = new Map<string, PointStatus[]>(devices.map(({ name }) => [name, []]));
  for (const point of all) {
    const name = point.point.slice(0, point.point.indexOf('.'));
    if (!groups.get(name)?.push(point)) groups.set(name, [point]);
  }
  return [...groups].map(([name, points]) => {
    const health = devices.find((device) => device.name === name);
    const missing = points.filter(({ value }) => value === null).length;
    const condition = (tone: Tone, text: string): DeviceCondition => ({ name, points, health, tone, text });
    if (!health) return condition('quiet', 'computed');
    if (points.length === 0 && !health.problem) return condition('info', 'not polled yet');
    if (missing === points.length) return condition('bad', 'no readings');
    if (missing > 0) return condition('warn', `${missing} of ${points.length} missing`);
    return health.hint ? condition('warn', 'unreliable') : condition('good', 'ok');
  });
}

export function verdictOf(status: Status): Verdict {
  const findings: Finding[] = [];
  const add = (tone: Tone, isSo: unknown, text: string): unknown => isSo && findings.push({ tone, text });
  const name = (tone: Tone, items: readonly { name: string }[], noun: string, text: string): unknown =>
    add(
      tone,
      items.length,
      `${items.length === 1 ? `${noun} ${items[0].name}` : counted(items.length, noun.toLowerCase())}: ${text}`,
    );
  const { alarms, held, silences, uplinks, monitors, store } = status;
  const [worst] = byUrgency(alarms);
  const devices = deviceConditions(status);
  const toned = (tone: Tone): DeviceCondition[] => devices.filter((device) => device.tone === tone);

  add('bad', status.isPolling === false, 'Polling has stopped');
  if (worst) {
    const isSeen = alarms.every(({ acknowledged }) => acknowledged);
    add(
      priorityTone(worst.priority),
      true,
      `${counted(alarms.length, 'alarm')} standing${isSeen ? ', acknowledged' : ''}`,
    );
  }
  name('bad', toned('bad'), 'Device', 'no readings');
  add('bad', store.problem, 'The store cannot write');
  name('warn', toned('warn'), 'Device', 'some readings fail');
  name(
    'warn',
    monitors.filter(({ blind }) => blind),
    'Monitor',
    'no readings',
  );
  name(
    'warn',
    uplinks.filter(({ connected, problem }) => !connected || problem),
    'Uplink',
    'alarms cannot leave',
  );
  name(
    'warn',
    uplinks.filter(({ connected, telemetry }) => connected && telemetry?.problem),
    'Uplink',
    'readings cannot leave',
  );
  add('warn', status.clock === 'unsynchronised', 'The clock is not synchronised');
  add('warn', status.modbusServer?.problem, 'The Modbus server is down');
  add('warn', status.devices.length === 0, 'No device is configured');
  name('info', toned('info'), 'Device', 'not polled yet');
  add(
    'info',
    silences.some(({ kind }) => kind === 'maintenance'),
    'Maintenance is under way',
  );
  add('info', held.length, `${counted(held.length, 'alarm')} held`);
  const shelves = silences.filter(({ kind }) => kind === 'shelf').length;
  add('info', shelves, `${counted(shelves, 'monitor')} shelved`);
  add('good', findings.length === 0, 'All well');

  const [headline, ...others] = findings.sort(worstFirst);
  const reasons = others.map(({ text }) => text);
  if (headline.tone === 'good') reasons.push(`No alarms, and ${counted(status.devices.length, 'device')} answering`);
  const learning = monitors.filter(({ state }) => state === 'learning').length;
  if (learning > 0) reasons.push(`${counted(learning, 'monitor')} still learning`);
  return { ...headline, reasons };
}
