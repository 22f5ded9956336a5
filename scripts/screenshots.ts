// Photographs the demo's page for the manual. With `--all FOLDER`, every view at both widths in both schemes.
import { spawn } from 'node:child_process';
import { on } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { selfCommand } from '../agent/self-command.ts';
import type { Status } from '../agent/status/status.ts';

const SIZES = { phone: { width: 360, height: 740 }, desktop: { width: 1100, height: 900 } };
const MANUAL = ['overview-desktop-light', 'alarm-desktop-light', 'overview-phone-dark', 'buses-phone-light'];
const { all } = parseArgs({ options: { all: { type: 'string' } } }).values;

const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
const demo = spawn(...selfCommand(['demo', '--stay']), { stdio: ['ignore', 'pipe', 'inherit'] });
try {
  let told = '';
  for await (const [text] of on(demo.stdout, 'data', { close: ['end'] })) {
    told += text;
    if (told.includes('runs on until')) break;
  }
  const address = /http:\/\/\S+\//.exec(told)?.[0];
  if (!address) throw new Error(`The demo gave no address:\n${told}`);

  const ask = async (path: string, body?: object): Promise<unknown> => {
    const post = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    return (await fetch(address + path, post)).json();
  };
  const until = async (isSo: (status: Status) => unknown): Promise<Status> => {
    for (let tries = 0; tries < 60; tries++) {
      const status = (await ask('api/status')) as Status;
      if (isSo(status)) return status;
      await sleep(500);
    }
    throw new Error(`The demo never came to ${isSo}`);
  };
  const photograph = async (views: Record<string, string>): Promise<void> => {
    for (const [view, route] of Object.entries(views))
      for (const [size, viewport] of Object.entries(SIZES))
        for (const colorScheme of ['light', 'dark'] as const) {
          const name = `${view}-${size}-${colorScheme}`;
          if (!all && !MANUAL.includes(name)) continue;
          const page = await browser.newPage({ viewport, colorScheme, timezoneId: 'UTC' });
          await page.goto(`${address}#/${route}`);
          await page.waitForSelector(route.startsWith('alarms/') ? 'canvas' : '.card');
          if (!all) await sleep(1000);
          const path = join(all ?? join(import.meta.dirname, '../docs/images'), `${name}.png`);
          await page.screenshot({ path, fullPage: Boolean(all) });
          await page.close();
        }
  };

  // The story leaves its alarm standing.
  const { alarms } = await until((status) => status.alarms.length > 0);
  await photograph({ overview: '', alarm: `alarms/${encodeURIComponent(alarms[0].alarm)}` });
  await ask('api/demo', { fault: 'device-dead' });
  await until(({ devices }) => devices.some(({ hint }) => hint));
  await photograph({ buses: 'buses', history: 'alarms', demo: 'demo' });
} finally {
  demo.kill();
  await browser.close();
}
