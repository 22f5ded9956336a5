import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../../agent/clock.ts';
import { diagnose } from '../../../agent/polling/diagnosis.ts';
import { startPoller } from '../../../agent/polling/poller.ts';
import { startPolling } from '../../../agent/polling/polling.ts';
import { modbusInstrument } from '../../../drivers/modbus/instrument.ts';
import type { Fault } from '../../../drivers/simulator/modbus/faults.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { MINUTE } from '../../../foundation/duration.ts';
import { virtualBus } from '../../drivers/modbus/virtual-bus.ts';
import { freePort, scratchFolder, until } from '../../rigs/picket.ts';
import { readYaml } from './read-yaml.ts';

const IDS = [1, 2, 3];
const points = { a: { table: 'holding', address: 0 }, b: { table: 'holding', address: 2 } };
const log = { debug() {}, info() {}, warn() {}, error() {} };

/** Three devices on a simulated 9,600-baud wire, in virtual time. */
function site(faults: Fault[], { every = '2s', replyDelay = 5, answering = IDS } = {}) {
  const { config, mistakes } = readYaml({
    buses: { rs485: { type: 'modbus-rtu', path: '/dev/null', baud: 9600 } },
    devices: Object.fromEntries(
      IDS.map((unitId) => [`d${unitId}`, { bus: 'rs485', unitId, every, timeout: '500ms', points }]),
    ),
  });
  expect(mistakes).toBe('');
  const respond = responderOf(new Map(answering.map((id) => [id, { read: () => 7 }])));
  const bus = virtualBus({ respond, faults, replyDelay });
  const { timers } = bus;
  const clock = { steady: () => Math.floor(timers.now()), wall: (time: number) => time, at: timers.at.bind(timers) };
  const pollers = config.devices.map((device) =>
    startPoller(device, modbusInstrument(bus.link, device as never), { clock, log, onFrame() {} }),
  );
  const look = () =>
    diagnose(
      pollers.map((poller) => poller.health()),
      config,
    );
  return { ...bus, look };
}

const fine = undefined;
const all = (words: RegExp) => [words, words, words];

test.each<[string, Fault[], object, (RegExp | undefined)[]]>([
  ['a sound bus', [], {}, [fine, fine, fine]],
  ['the odd damaged reply', [{ name: 'corrupt-bytes', rate: 0.005 }], {}, [fine, fine, fine]],
  ['an adapter that echoes', [{ name: 'echo' }], {}, [fine, fine, fine]],
  ['one dead device', [], { answering: [1, 3] }, [fine, /fault is at this device.*swap the A and B/, fine]],
  ['a dead bus', [], { answering: [] }, all(/Every device on this bus is silent/)],
  ['damage on all', [{ name: 'corrupt-bytes', rate: 0.2 }], {}, all(/suspect the bus/)],
  ['damage on one', [{ name: 'corrupt-bytes', rate: 0.2, unitId: 2 }], {}, [fine, /Only its replies/, fine]],
  ['damage to all its replies', [{ name: 'corrupt-bytes', rate: 1, unitId: 2 }], {}, [fine, /Only its replies/, fine]],
  ['a wrong address', [{ name: 'refused-address', unitId: 1 }], {}, [/refuses a read/, fine, fine]],
  ['a read limit that polling works around', [{ name: 'read-limit' }], {}, [fine, fine, fine]],
  ['late replies', [{ name: 'late-reply', rate: 0.2, amount: 700, unitId: 3 }], {}, [fine, fine, /too late/]],
  ['lost replies of one', [{ name: 'dropped-reply', unitId: 1 }], {}, [/It has missed replies/, fine, fine]],
  ['lost replies of all', [{ name: 'dropped-reply' }], {}, all(/Several devices .* missed/)],
  ['duplicates', [{ name: 'duplicated-reply', unitId: 3, amount: 50 }], {}, [fine, fine, /not asked for/]],
  [
    'one slow device',
    [{ name: 'late-reply', rate: 1, amount: 420, unitId: 1 }],
    {},
    [/close to its "timeout"/, fine, fine],
  ],
  ['too full a schedule', [], { every: '50ms' }, all(/cannot carry its schedule/)],
  ['devices too slow for it', [], { every: '200ms', replyDelay: 90 }, all(/longer "every"/)],
])('%s is told apart', async (_, faults, settings, hints) => {
  const { run, sleep, look } = site(faults, settings);
  const seen = sleep('every' in settings ? 10_000 : 3 * MINUTE + 1900).then(look);
  await run(seen);
  expect((await seen).map(({ hint }) => hint)).toEqual(hints.map((words) => words && expect.stringMatching(words)));
});

test('a fault that has ended leaves the recent figures and the hint, and stays in the totals', async () => {
  const { run, sleep, look, server } = site([{ name: 'corrupt-bytes', rate: 0.3 }], { every: '5s' });
  const seen = sleep(2 * MINUTE).then(async () => {
    const [during] = look();
    server.dice.faults = [];
    await sleep(11 * MINUTE);
    return [during, look()[0]];
  });
  await run(seen);
  const [during, after] = await seen;
  expect(during.recent?.damaged).toBe(during.damaged);
  expect(during.hint).toBeDefined();
  expect(after).toMatchObject({ bus: 'rs485', every: 5000, hint: undefined, recent: { damaged: 0, failed: 0 } });
  expect(after.damaged).toBeGreaterThan(3);
  expect(after.recent?.typicalLatency).toBeGreaterThan(20);
  expect(after.recent?.worstLatency).toBeLessThan(during.recent?.worstLatency as number);
});

test('a refused connection and a missing adapter are named', async () => {
  const { config } = readYaml({
    buses: {
      plc: { type: 'modbus-tcp', host: '127.0.0.1', port: await freePort() },
      rs485: { type: 'modbus-rtu', path: `${scratchFolder()}/ttyUSB0` },
    },
    devices: { drive: { bus: 'plc', points }, radar: { bus: 'rs485', points } },
  });
  const polling = startPolling(config, { clock: systemClock(), log, onFrame() {} });
  onTestFinished(polling.stop);
  await until(() => polling.health().every(({ polls }) => polls > 0));
  const [drive, radar] = diagnose(polling.health(), config);
  expect(drive.hint).toContain('refuses the connection');
  expect(radar.hint).toContain('adapter is gone');
});
