// How long the page takes to draw 90 days in Chromium. Usage: node scripts/bench/web-draw.ts [EXECUTABLE] [FOLDER]
// A folder is filled once, and kept for later runs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { DAY, HOUR, SECOND } from '../../foundation/duration.ts';
import { executableToMeasure } from './executable.ts';
import { databaseOf, fill, repeat, START, signal } from './filled-store.ts';
import { pageOf, writeIdleConfig } from './idle-gateway.ts';

const DAYS = 90;
const RUNS = 5;
/** One reading of each day. */
const SPIKE = 987;

const executable = executableToMeasure(process.argv[2]);
const kept = process.argv.at(3);
const folder = kept ?? mkdtempSync(join(tmpdir(), 'picket-bench-'));
const config = await writeIdleConfig(folder);
const valueAt = (time: number, point: number): number =>
  Math.floor((time - START) / SECOND) === (7 * HOUR) / SECOND
    ? SPIKE
    : Math.round(10 * signal(time, point, 0.001)) / 10;
if (!existsSync(databaseOf(config))) {
  await fill(config, DAY, valueAt, 0.1);
  repeat(config, DAYS);
}

const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
const agent = spawn(executable, ['run', '-c', config]);
try {
  const url = await pageOf(agent);
  const [from, to] = [START, START + DAYS * DAY].map((time) => new Date(time).toISOString());
  for (const count of [1, 4, 12]) {
    const points = Array.from({ length: count }, (_, at) => `d${at % 10}.p${at}`);
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const page = await browser.newPage();
      await page.goto(`${url}/#/trends`);
      await page.getByText('Custom').waitFor();
      // From the change of address until the frame after every chart holds the spike.
      const draw = `new Promise((done) => {
        const start = performance.now();
        location.hash = '/trends?points=${points}&from=${from}&to=${to}';
        const isDrawn = () => document.querySelector('main').textContent.split('to ${SPIKE}').length > ${count};
        const look = () => requestAnimationFrame(isDrawn() ? () => done(performance.now() - start) : look);
        look();
      })`;
      times.push(Math.round(await page.evaluate<number>(draw)));
      await page.close();
    }
    console.log(`${count} x ${DAYS} days of a reading a second, spikes kept: ${times.join(', ')} ms`);
  }
} finally {
  await browser.close();
  if (agent.kill()) await once(agent, 'exit');
  if (!kept) rmSync(folder, { recursive: true });
}
