// How long the page takes to draw 90 days in Chromium. Usage: node scripts/bench/web-draw.ts [EXECUTABLE]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { DAY, HOUR, SECOND } from '../../foundation/duration.ts';
import { fill, repeat, START, signal } from './filled-store.ts';

const DAYS = 90;
const RUNS = 5;
/** One reading of each day. */
const SPIKE = 987;

const folder = mkdtempSync(join(tmpdir(), 'picket-bench-'));
const config = join(folder, 'picket.yaml');
writeFileSync(config, 'gateway: { id: bench }\nbuses: {}\ndevices: {}\nweb: { listen: "127.0.0.1:0" }');
const isSpike = (time: number): boolean => Math.floor((time - START) / SECOND) === (7 * HOUR) / SECOND;
await fill(
  config,
  DAY,
  (time, point) => (isSpike(time) ? SPIKE : Math.round(10 * signal(time, point, 0.001)) / 10),
  0.1,
);
repeat(config, DAYS);

const agent = spawn(resolve(process.argv[2] ?? 'dist/picket'), ['run', '-c', config]);
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
try {
  let url: string | undefined;
  for await (const line of createInterface(agent.stderr)) {
    url = /http:\/\/[\d.:]+/.exec(line)?.[0];
    if (url) break;
  }
  if (!url) throw new Error('The agent served no page.');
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
  rmSync(folder, { recursive: true });
}
