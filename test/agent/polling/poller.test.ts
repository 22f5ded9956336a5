import { expect, test } from 'vitest';
import { startPoller } from '../../../agent/polling/poller.ts';
import { type Frame, Quality } from '../../../drivers/frame.ts';

/** A poller every 100 ms from time 1030, whose clock and replies the test moves by hand. */
function rig() {
  let now = 1030;
  let timer: { due: number; callback: () => void } | undefined;
  let reply: (reading: object) => void;
  const starts: number[] = [];
  const frames: Frame[] = [];
  const lines: string[] = [];
  const note = (line: string) => void lines.push(line);
  const clock = {
    steady: () => now,
    wall: (steady: number) => steady + 5,
    at(due: number, callback: () => void) {
      timer = { due, callback };
      return () => {
        timer = undefined;
      };
    },
  };
  const poll = () => {
    starts.push(now);
    return new Promise((resolve) => {
      reply = resolve;
    });
  };
  const log = { debug: note, info: note, warn: note, error: note };
  const parts = { clock, log, onFrame: (frame: Frame) => frames.push(frame) };
  const poller = startPoller({ name: 'well', every: 100 }, { points: [{ name: 'level' }], poll }, parts);
  return {
    poller,
    starts,
    frames,
    lines,
    async answer(after: number, problem?: string) {
      now += after;
      const quality = Uint8Array.of(problem ? Quality.timeout : Quality.good);
      reply({ values: Float64Array.of(problem ? Number.NaN : 1), quality, problem });
      await Promise.resolve();
    },
    wake(late = 0) {
      const woken = timer;
      timer = undefined;
      now = (woken?.due ?? now) + late;
      woken?.callback();
    },
  };
}

test('the first poll is at once, and late timers and slow replies cause no drift', async () => {
  const { answer, wake, starts, frames, poller } = rig();
  for (let poll = 0; poll < 1000; poll++) {
    await answer(37);
    wake(3);
  }
  expect(starts).toEqual([1030, ...Array.from({ length: 1000 }, (_, slot) => 1103 + 100 * slot)]);
  expect(frames[0]).toMatchObject({ device: 'well', steadyTime: 1067, time: 1072 });
  expect(poller.health()).toMatchObject({ polls: 1000, failed: 0, skipped: 0 });
});

test('slots that pass during a poll or a stall are skipped and counted, with no burst', async () => {
  const { answer, wake, starts, poller } = rig();
  await answer(250);
  wake(1010);
  await answer(1);
  wake();
  expect(starts).toEqual([1030, 2291, 2300]);
  expect(poller.health().skipped).toBe(11);
});

test('a poll that overruns its slot is followed at once', async () => {
  const { answer, wake, starts } = rig();
  for (let poll = 0; poll < 3; poll++) {
    await answer(120);
    wake();
  }
  expect(starts).toEqual([1030, 1151, 1272, 1393]);
});

test('a failed poll is a frame, and its problem is logged once at each end', async () => {
  const { answer, wake, frames, lines, poller } = rig();
  for (const problem of [undefined, 'no reply', 'no reply', 'no link']) {
    await answer(1, problem);
    wake();
  }
  expect(poller.health()).toMatchObject({
    polls: 4,
    failed: 3,
    lastGoodTime: '1970-01-01T00:00:01.036Z',
    problem: 'no link',
  });
  await answer(1);
  expect(frames).toHaveLength(5);
  expect(lines).toEqual(['Device "well" cannot be read: no reply.', 'Device "well" is answering again.']);
  expect(poller.health().problem).toBeUndefined();
});

test('a poll that is running at the stop gives no frame and no further poll', async () => {
  const { answer, wake, frames, starts, poller } = rig();
  poller.stop();
  await answer(1);
  wake();
  expect(frames).toEqual([]);
  expect(starts).toHaveLength(1);
});
