import { formatDuration } from '../../foundation/duration.ts';
import { type BusLoad, busLoads, overloadOf } from '../commissioning/bus-load.ts';
import type { DeviceHealth } from './poller.ts';
import type { PollCounts } from './recent-polls.ts';
import type { PollingConfig } from './section.ts';

/** Every bus has the odd fault. One is a pattern from this many, and from this share of the recent polls. */
const FEWEST_FAULTS = 3;
const LEAST_SHARE = 0.01;
const NEAR_TIMEOUT = 0.7;

/** By the words of the problem. The first that fits counts. */
const LINK_HINTS: readonly (readonly [RegExp, string])[] = [
  [
    /connection refused/,
    'The host is there, but refuses the connection. Check the port number, that its server is switched on, and whether other masters hold all its connections.',
  ],
  [/name not found|name server/, "The host's name does not resolve. Check its spelling, or give its IP address."],
  [/cannot connect/, "The host cannot be reached. Check its power, the network cable, and both ends' IP addresses."],
  [/lost the connection/, 'The host drops the connection. It may be restarting, or allow only one master at a time.'],
  [/has no path/, "The Modbus gateway does not know this unit id. Check the id, and the gateway's routing table."],
  [/is using it/, 'Another program holds the serial port. Stop it, and polling resumes by itself.'],
  [/permission denied/, 'Picket may not open the serial port. Add its user to the dialout group, and restart it.'],
  [/does not exist|unplugged/, "The serial adapter is gone. Check its USB plug, and the bus's path."],
];

const loadsByConfig = new WeakMap<PollingConfig, BusLoad[]>();

/** Adds a hint to each device in trouble, from how it and its neighbours on the bus are faring. */
export function diagnose(devices: readonly DeviceHealth[], config: PollingConfig): DeviceHealth[] {
  const loads = loadsByConfig.get(config) ?? busLoads(config);
  loadsByConfig.set(config, loads);
  const byBus = Map.groupBy(devices, ({ bus }) => bus);
  return devices.map((device) => {
    const load = loads.find(({ bus }) => bus.name === device.bus);
    const others = byBus.get(device.bus)?.filter((other) => other !== device) ?? [];
    return { ...device, hint: load && (faultHint(device, others, load) ?? paceHint(device, others, load)) };
  });
}

function often({ recent }: DeviceHealth, fault: keyof PollCounts): boolean {
  return (recent?.[fault] ?? 0) >= Math.max(FEWEST_FAULTS, LEAST_SHARE * (recent?.polls ?? 0));
}

const isGarbled = (device: DeviceHealth): boolean => device.outage === 'bad-reply' || often(device, 'damaged');

function faultHint(device: DeviceHealth, others: readonly DeviceHealth[], { bus }: BusLoad): string | undefined {
  const { outage, problem = '', recent } = device;
  const hasWire = bus.type !== 'modbus-tcp';
  if (outage === 'no-link') return LINK_HINTS.find(([words]) => words.test(problem))?.[1];
  if (often(device, 'late') && often(device, 'timeouts'))
    return `It answers, but too late. Raise its "timeout" above ${formatDuration(device.timeout ?? 0)}.`;
  // Damage can pass for silence, but silence never causes damage.
  if (outage === 'timeout' && !(often(device, 'damaged') && !often(device, 'timeouts')))
    return silenceHint(device, others, bus.path !== undefined);
  if (outage === 'stale') return 'It answers, but its heartbeat has stalled. Check that its program is running.';
  if (isGarbled(device)) {
    if (!hasWire) return 'Its replies are malformed. Check that it speaks Modbus TCP, and not RTU over TCP.';
    if (others.some(isGarbled))
      return 'Replies from several devices are damaged, so suspect the bus: termination at both ends, the shield, a cable beside a drive, a second master, or the baud rate and parity.';
    return others.some((other) => !other.outage)
      ? 'Only its replies are damaged. Two instruments may share its id, or its own wiring is poor.'
      : 'Its replies are damaged. Check the baud rate, parity, termination and wiring.';
  }
  if (/\(exception [123]\b/.test(problem))
    return 'It answers, so the wiring is sound, but it refuses a read. Check the table and address against its manual: addresses count from 0.';
  if (outage === 'refused' || often(device, 'exceptions'))
    return 'It answers, so the wiring is sound, but it has refused requests. Look for a fault on its display, or poll it less often.';
  if (often(device, 'timeouts'))
    return others.some((other) => !other.outage && often(other, 'timeouts'))
      ? `Several devices on this bus have missed replies lately. Look for a loose cable, ${hasWire ? 'missing termination or a second master' : 'a weak network link or a busy Modbus gateway'}.`
      : 'It has missed replies lately. Look for a loose terminal or dips in its power, or give it a longer "timeout" or a "pause".';
  if (often(device, 'late'))
    return 'Replies come that were not asked for. Two instruments may share its id, or a second master polls it.';
  if (recent && often(device, 'failed'))
    return `${recent.failed} of its last ${recent.polls} polls failed. Look for a loose cable or dips in power.`;
  return undefined;
}

function silenceHint({ lastGoodTime }: DeviceHealth, others: readonly DeviceHealth[], isSerial: boolean): string {
  const settings = isSerial ? 'id, baud rate and parity, or swap the A and B wires' : 'unit id';
  // Settings that have worked are not the cause.
  const check = lastGoodTime ? 'Check its power and its cable.' : `Check its power and its ${settings}.`;
  if (others.length === 0) return `${lastGoodTime ? 'It has fallen silent' : 'It has not answered yet'}. ${check}`;
  if (others.some(({ outage }) => outage !== 'timeout' && outage !== 'no-link'))
    return `Others on this bus answer, so the fault is at this device. ${check}`;
  const shared = isSerial
    ? `their power supply, the adapter and the cable${lastGoodTime ? '' : ', then the baud rate and parity, or swap the A and B wires'}`
    : 'the Modbus gateway or converter, and the cable and power behind it';
  return `Every device on this bus is silent, so look at what they share: ${shared}.`;
}

function paceHint(device: DeviceHealth, others: readonly DeviceHealth[], load: BusLoad): string | undefined {
  const { name, every = 0, timeout = Infinity, recent } = device;
  const latency = recent?.typicalLatency ?? 0;
  if (often(device, 'skipped')) {
    const overload = overloadOf(load);
    if (overload) return `Polls are skipped: ${overload.message}`;
    // Otherwise the gateway stalled, which is no fault of the bus.
    if (latency > every)
      return `Polls are skipped: one takes ${formatDuration(Math.round(latency))} with its wait for the bus. Give the devices on this bus a longer "every".`;
  }
  // Only a Modbus poll is nothing but requests, and only those have fault counts.
  if (device.timeouts === undefined) return undefined;
  // Its latency includes the wait for any neighbour that can be ahead of it.
  const waits = others.map((other) => {
    const theirs = other.recent?.typicalLatency ?? 0;
    return theirs < latency || other.every !== every ? theirs : 0;
  });
  const own = latency - Math.max(0, ...waits) - (load.plan.wireTimes?.get(name) ?? 0);
  const reply = own / (load.plan.requests.get(name)?.length ?? 1);
  if (reply < NEAR_TIMEOUT * timeout || reply > timeout) return undefined;
  return `A reply takes about ${formatDuration(Math.round(reply))}, close to its "timeout" of ${formatDuration(timeout)}. Raise that before replies go missing.`;
}
