import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { pullPages } from '../../../../agent/fleet/fetch/pages.ts';
import { NoAnswer } from '../../../../agent/fleet/office/ask.ts';
import { Pages } from '../../../../agent/remote/fetch/pages.ts';
import { MINUTE } from '../../../../foundation/duration.ts';
import { fill, signal } from '../../../../scripts/bench/filled-store.ts';
import { exportedLines } from '../../../rigs/exported-lines.ts';
import { scratchFolder, until } from '../../../rigs/picket.ts';

async function setUp() {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'picket.yaml'), 'gateway: { id: ps-1 }');
  await fill(join(folder, 'picket.yaml'), 2 * MINUTE, (time, point) => signal(time, point, 0.01));
  const clock = { now: 0 };
  const pages = new Pages(() => clock.now);
  onTestFinished(() => pages.stop());
  const dataDir = join(folder, 'data');
  const request = { transfer: 'a', query: {}, offset: 0, crc: 0, bytes: 5000 };
  const page = (changes = {}, usage?: { today: number; budget: number }) =>
    until(async () => {
      const answer = await pages.serve({ ...request, ...changes }, dataDir, usage);
      return answer.state !== 'preparing' && (answer as { state: string; data: string });
    }) as Promise<{ state: string; data: string }>;
  return { pages, page, dataDir, clock };
}

test('a lost reply and a restarted gateway leave the export exact, and no byte is delivered twice', async () => {
  const { pages, dataDir } = await setUp();
  let delivered = 0;
  const faults = new Set([1, 2]);
  async function ask(_gateway: string, _request: string, fields: object) {
    const page = await pages.serve(fields, dataDir);
    if (faults.delete(delivered)) {
      if (delivered === 2) pages.stop();
      throw new NoAnswer('No answer.');
    }
    if ('data' in page) delivered++;
    return page;
  }
  const pull = { gateway: 'ps-1', query: {}, patience: MINUTE, note() {} };
  const packed = Buffer.concat(await Array.fromAsync(pullPages({ ask } as never, pull)));
  expect(faults.size).toBe(0);
  const exported = exportedLines(dataDir);
  expect(brotliDecompressSync(packed).toString()).toBe(`${exported.join('\n')}\n`);
});

test('a transfer never continues from bytes that the store no longer gives', async () => {
  const { page } = await setUp();
  expect(await page({ offset: 1000, crc: 7 })).toEqual({ state: 'changed' });
});

test('a second fetch waits until the first has been abandoned, and a page fits the budget', async () => {
  const { page, clock } = await setUp();
  expect((await page({}, { today: 9000, budget: 10_000 })).data).toHaveLength(1000);
  expect(await page({}, { today: 10_000, budget: 10_000 })).toEqual({ state: 'budget' });
  expect(await page({ transfer: 'b' })).toEqual({ state: 'busy' });
  clock.now += MINUTE;
  expect((await page({ transfer: 'b' })).state).toBe('more');
});

test('a malformed request or an unknown point is refused in words', async () => {
  const { page } = await setUp();
  await expect(page({ bytes: 1e9 })).rejects.toThrow('malformed');
  await expect(page({ query: { points: 'd1.p77' } })).rejects.toThrow('No readings of "d1.p77"');
});
