import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Stretches } from '../../../agent/alarms/stretches.ts';
import { linuxHost } from '../../../agent/timekeeping/host.ts';
import { startTimekeeper } from '../../../agent/timekeeping/timekeeper.ts';
import { DAY, HOUR, MINUTE } from '../../../foundation/duration.ts';
import { manualClock, quietLog } from '../../rigs/agent-parts.ts';
import { scratchFolder } from '../../rigs/picket.ts';

const TRUE_START = Date.UTC(2027, 5, 1);
const IN_1970 = -TRUE_START;

/** Each frame is kept as how far its time is from the truth. */
function gateway(isSlowToAnswer = false) {
  const ticking = manualClock(TRUE_START);
  const saved = new Map();
  const states = {
    load: (name) => structuredClone(saved.get(name)),
    save: (name, state) => saved.set(name, structuredClone(state)).size,
  };
  const frames = [];
  const events = [];
  let origin = 0;
  let [error, bootedAt, verdict, keeper] = [0, TRUE_START, 'unknown', undefined];
  const set = (newError, newVerdict = 'unknown') => {
    [error, verdict] = [newError, newVerdict];
  };
  return {
    events,
    set,
    now: () => ticking.steady() + error,
    stretches: () => new Stretches(states, keeper.dating),
    frames: () => frames.map(({ error, isMarked }) => (isMarked ? `${error}?` : error)),
    reboot(newError, newVerdict) {
      keeper?.stop();
      keeper = undefined;
      bootedAt = ticking.steady();
      set(newError, newVerdict);
    },
    renewJournal() {
      origin = events.length;
    },
    kill() {
      keeper = undefined;
    },
    async read() {
      keeper ??= startTimekeeper({
        clock: { ...ticking, isSystem: true, wall: (steady) => steady + error, at: () => () => {} },
        states,
        log: quietLog,
        append: (event) => events.push(event),
        lastEventSeq: () => events.length - origin,
        lastEventPosition: () => events.length,
        readings: {
          runningSeq: () => frames.length,
          correct(after, through, offset) {
            for (const frame of frames.slice(after, through))
              Object.assign(frame, { error: frame.error + offset, isMarked: false });
          },
        },
        host: {
          bootId: String(bootedAt),
          uptime: () => ticking.steady() - bootedAt,
          verdict: () => (isSlowToAnswer ? Promise.resolve(verdict) : verdict),
        },
      });
      frames.push({ error, isMarked: !keeper.isSynchronised() });
      await Promise.resolve();
      ticking.moveTo(ticking.steady() + MINUTE);
    },
  };
}

test.each([IN_1970, -HOUR, 400 * DAY])(
  'what learning leaves out moves with readings that were %d ms out',
  async (error) => {
    const site = gateway();
    site.set(error, 'unsynchronised');
    await site.read();
    site.stretches().noteEpisode('health', { alarm: 'a', from: site.now(), to: Infinity });
    site.events.push({ type: 'alarm.raised' });
    site.stretches().noteMaintenance(undefined, { from: site.now(), to: site.now() + HOUR });
    site.events.push({ type: 'maintenance.started' });
    await site.read();
    site.set(0, 'synchronised');
    site.stretches().endEpisode('health', 'a', site.now());
    await site.read();
    site.reboot(0, 'synchronised');
    await site.read();
    const from = TRUE_START + MINUTE;
    expect(site.stretches().of({ name: 'health' }).excluded).toEqual([
      { from, to: from + MINUTE },
      { from, to: from + HOUR },
    ]);
  },
);

test('an old correction does not move an episode under a new journal id', async () => {
  const site = gateway();
  site.set(IN_1970, 'unsynchronised');
  await site.read();
  site.events.push({ type: 'agent.started' });
  site.set(0, 'synchronised');
  await site.read();
  site.renewJournal();
  const from = site.now();
  site.stretches().noteEpisode('health', { alarm: 'a', from, to: from + HOUR });
  expect(site.stretches().of({ name: 'health' }).excluded).toEqual([{ from, to: from + HOUR }]);
});

describe.each([false, true])('with a system that is slow to answer: %s', (isSlow) => {
  test.each([
    ['readings from 1970 are marked', [[IN_1970]], [`${IN_1970}?`]],
    ['readings from 1970 are corrected', [[IN_1970], [0]], [0, 0]],
    ['a last saved time is marked if the system says so', [[-HOUR, 'unsynchronised']], [`${-HOUR}?`]],
    ['a large forward step corrects a trusted time', [[-HOUR], [0]], [0, 0]],
    ['a confirmed step back corrects a fast clock', [[HOUR], [0, 'synchronised']], [0, 0]],
    ['an unconfirmed step back leaves good times alone', [[0], [-HOUR]], [0, -HOUR]],
    ['a leap of decades leaves good times alone', [[0], [9000 * DAY]], [0, `${9000 * DAY}?`]],
    ['a wrong step that is taken back leaves no trace', [[0], [DAY], [0]], [0, 0, 0]],
    ['a second step does not spoil corrected times', [[IN_1970], [0], [DAY]], [0, 0, DAY]],
    ['confirmed times are never moved', [[0, 'synchronised'], [DAY]], [0, `${DAY}?`]],
  ])('%s', async (_name, settings, expected) => {
    const site = gateway(isSlow);
    for (const setting of settings) {
      site.set(...setting);
      await site.read();
    }
    expect(site.frames()).toEqual(expected);
  });
});

test('an earlier boot that never got the time stays marked', async () => {
  const site = gateway();
  site.set(IN_1970);
  await site.read();
  site.reboot(IN_1970);
  await site.read();
  site.set(0);
  await site.read();
  expect(site.frames()).toEqual([`${IN_1970}?`, 0, 0]);
  expect(site.events.at(-1)).toMatchObject({ type: 'clock.corrected', offset: TRUE_START });
});

test('a time well before the last confirmed one is doubted, until the next confirmation', async () => {
  const site = gateway();
  for (const setting of [[900 * DAY, 'synchronised'], [0], [0, 'synchronised'], [0]]) {
    site.reboot(...setting);
    await site.read();
  }
  expect(site.frames()).toEqual([900 * DAY, '0?', 0, 0]);
});

test('whatever steps and kills came first, a confirmation makes every time of the boot right', async () => {
  const moves = fc.tuple(
    fc.constantFrom(IN_1970, -DAY, -HOUR, 0, HOUR, 9000 * DAY),
    fc.constantFrom('unknown', 'unsynchronised'),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(moves), fc.boolean(), async (history, isSlow) => {
      const site = gateway(isSlow);
      for (const [error, verdict, isKilled] of [...history, [0, 'synchronised', true]]) {
        if (isKilled) site.kill();
        site.set(error, verdict);
        await site.read();
      }
      expect(new Set(site.frames())).toEqual(new Set([0]));
    }),
    { seed: 1 },
  );
});

test("timesyncd's stamp counts only if it was made since the last step", () => {
  const folder = scratchFolder();
  const host = linuxHost(folder);
  const around = (time) => host.verdict(time - MINUTE, time + MINUTE);
  expect(around(TRUE_START)).toBe('unknown');
  mkdirSync(join(folder, 'timesync'));
  expect(around(TRUE_START)).toBe('unsynchronised');
  writeFileSync(join(folder, 'timesync/synchronized'), '');
  utimesSync(join(folder, 'timesync/synchronized'), new Date(TRUE_START), new Date(TRUE_START));
  expect([0, HOUR, -HOUR].map((step) => around(TRUE_START + step))).toEqual([
    'synchronised',
    'unsynchronised',
    'unsynchronised',
  ]);
});

test.each([
  ['NTP=yes\nNTPSynchronized=yes', 'synchronised'],
  ['NTP=yes\nNTPSynchronized=no', 'unsynchronised'],
  ['CanNTP=yes\nNTP=no\nNTPSynchronized=no', 'unknown'],
])('timedatectl saying %j means %s', async (output, verdict) => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'system'));
  writeFileSync(join(folder, 'timedatectl'), `#!/bin/sh\necho '${output}'\n`, { mode: 0o755 });
  expect(await linuxHost(folder, join(folder, 'timedatectl')).verdict(0, 0)).toBe(verdict);
});
