import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Port } from '../../../drivers/ports/port.ts';
import { serialConnector } from '../../../drivers/ports/serial.ts';
import { startProgram, until } from '../../rigs/picket.ts';
import { startPtyPair } from '../../rigs/pty.ts';

const DEAF = { onBytes() {}, onLost() {} };

test('failed attempts back off, up to five seconds', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const start = performance.now();
  const attempts: number[] = [];
  const port = new Port(async () => {
    attempts.push(performance.now() - start);
    throw new Error('absent');
  }, DEAF);
  for (let elapsed = 0; elapsed < 17_000; elapsed += 50) {
    expect(await port.open(10)).toBe(false);
    vi.advanceTimersByTime(50);
  }
  expect(attempts).toEqual([0, 50, 150, 350, 750, 1550, 3150, 6350, 11_350, 16_350]);
  expect(port.problem).toBe('absent');
});

test('a connection that opens after the port was closed is closed too', async () => {
  const opened = Promise.withResolvers<void>();
  const close = vi.fn(async () => {});
  const port = new Port(() => opened.promise.then(() => ({ write() {}, close })), DEAF);
  expect(await port.open(1)).toBe(false);
  const closed = port.close();
  opened.resolve();
  await closed;
  expect([close.mock.calls.length, await port.open(1)]).toEqual([1, false]);
});

test('a tty that hangs up just after data is reported lost once', async () => {
  const cable = await startPtyPair();
  const line = { baud: 9600, parity: 'none', dataBits: 8, stopBits: 1 } as const;
  const losses: string[] = [];
  const near = new Port(serialConnector({ ...line, path: cable.gateway }), {
    onBytes: () => void cable.unplug(),
    onLost: (reason) => losses.push(reason),
  });
  const far = new Port(serialConnector({ ...line, path: cable.instrument }), DEAF);
  onTestFinished(async () => void (await Promise.all([near.close(), far.close()])));
  await Promise.all([near.open(20_000), far.open(20_000)]);
  far.write(Buffer.from('last words'));
  await until(() => !near.isOpen);
  near.write(Buffer.from('anyone?'));
  await sleep(50);
  expect(losses).toEqual([expect.stringContaining(`lost ${cable.gateway}`)]);
});

test('a tty that another program opened without a lock is left alone, and the program is named', async () => {
  const { gateway } = await startPtyPair();
  const rival = startProgram('sh', ['-c', 'exec 3<"$0"; echo open; exec sleep 60', gateway]);
  await until(() => rival.stdout);
  const port = new Port(serialConnector({ path: gateway, baud: 9600, parity: 'none', dataBits: 8, stopBits: 1 }), DEAF);
  onTestFinished(() => port.close());
  expect(await port.open(20_000)).toBe(false);
  expect(port.problem).toMatch(new RegExp(`another program is using it: \\w+, process ${rival.pid}`));
});
