import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { notifySystemd } from '../../../agent/service/notify.ts';
import { scratchFolder, startProgram, until } from '../../rigs/picket.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

/** A datagram socket such as systemd's, with a watchdog of 90 s that names another process. */
async function listen() {
  const socket = join(scratchFolder(), 'notify');
  const receiver = startProgram('socat', ['-u', `UNIX-RECV:${socket}`, '-']);
  await until(() => existsSync(socket));
  vi.stubEnv('NOTIFY_SOCKET', socket);
  vi.stubEnv('WATCHDOG_USEC', '90000000');
  vi.stubEnv('WATCHDOG_PID', '1');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  return (message: string) => receiver.stdout.split(message).length - 1;
}

test('systemd hears of the start, and the watchdog is fed thrice a timeout only while polling is alive', async () => {
  const count = await listen();
  const isAlive = vi.fn(() => false);
  const stop = notifySystemd(isAlive);
  onTestFinished(stop);
  vi.advanceTimersByTime(90_000);
  expect(isAlive).toHaveBeenCalledTimes(3);

  isAlive.mockReturnValue(true);
  vi.advanceTimersByTime(30_000);
  // Each sender ends with a barrier.
  await until(() => count('READY=1') === 1 && count('WATCHDOG=1') > 1 && count('BARRIER=1') >= 3);
  // One at the start, and one while alive.
  expect(count('WATCHDOG=1')).toBe(2);

  stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('with no watchdog, only the start is announced', async () => {
  const count = await listen();
  vi.stubEnv('WATCHDOG_USEC', undefined);
  notifySystemd(() => true);
  await until(() => count('READY=1'));
  expect(vi.getTimerCount()).toBe(0);
});

test('outside systemd nothing is scheduled', () => {
  vi.stubEnv('NOTIFY_SOCKET', undefined);
  vi.stubEnv('WATCHDOG_USEC', '90000000');
  vi.useFakeTimers({ toFake: ['setInterval'] });
  notifySystemd(() => true);
  expect(vi.getTimerCount()).toBe(0);
});
