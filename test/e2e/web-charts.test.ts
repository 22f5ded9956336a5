import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { DESKTOP, openPage, PHONE } from '../rigs/chromium.ts';
import { needPrograms } from '../rigs/programs.ts';
import { chartsSite } from './charts-site.ts';

const SLOW = { timeout: 120_000 };
const PATIENT = { timeout: 25_000 };

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name });
const sees = (page: Page, text: string | RegExp) => page.locator('main').getByText(text).first().waitFor();
const queryOf = (page: Page) => new URLSearchParams(page.url().split('?')[1]);
const daysShown = (page: Page) => (Date.parse(queryOf(page).get('to')) - Date.parse(queryOf(page).get('from'))) / 864e5;

/** For each column of the first chart's plotting area, how high its line reaches, from 0 to 1, or null if it has none. */
const drawnLine = (page: Page) =>
  page.evaluate(() => {
    const { offsetLeft, offsetTop, clientWidth, clientHeight } = document.querySelector('.u-over');
    const area = [offsetLeft, offsetTop, clientWidth, clientHeight].map((size) => Math.round(size * devicePixelRatio));
    const canvas = document.querySelector('canvas');
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    const { data, width, height } = copy.getImageData(...area);
    return Array.from({ length: width }, (_, x) => {
      for (let y = 0; y < height; y++) {
        const at = 4 * (y * width + x);
        if (data[at + 2] - data[at] > 60) return 1 - y / height;
      }
      return null;
    });
  });

/** Over the first chart, between shares of its width, with the mouse or with a finger. */
async function sweep(page: Page, start: number, end: number, isTouch: boolean) {
  const chart = page.locator('.u-over').first();
  await chart.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const { x, y, width } = await chart.boundingBox();
  const [from, middle, to] = [start, (start + end) / 2, end].map((share) => ({ x: x + share * width, y: y + 60 }));
  if (isTouch) {
    const session = await page.context().newCDPSession(page);
    const touches = [['touchStart', from], ['touchMove', middle], ['touchMove', to], ['touchEnd']];
    for (const [type, ...touchPoints] of touches) await session.send('Input.dispatchTouchEvent', { type, touchPoints });
    return;
  }
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
}

const SCREENS = [
  ['phone', PHONE],
  ['desktop', DESKTOP],
] as const;

test.for(SCREENS)(
  'on a %s, trends keep a spike, show a gap, zoom, and lead to an alarm',
  SLOW,
  async ([name, screen], context) => {
    needPrograms(context, 'chromium');
    const site = await chartsSite();
    const { page, problems, requests } = await openPage(`${site.url}/#/trends`, screen);
    const canvas = await page.locator('canvas').first().elementHandle();
    await button(page, '90 d').click();
    await sees(page, 'to 2777 mm');
    await expect
      .poll(async () => (await drawnLine(page)).filter((top) => top > 0.8).length, PATIENT)
      .toBeGreaterThan(0);
    const line = await drawnLine(page);
    const onDay = (age: number) => line[Math.round((1 - age / 90) * line.length)];
    expect(90 * (1 - line.findIndex((top) => top > 0.8) / line.length)).toBeCloseTo(20, -0.5);
    expect([62, 57, 52].map((age) => onDay(age) !== null)).toEqual([true, false, true]);

    await sweep(page, 0.7, 0.9, name === 'phone');
    await expect.poll(() => daysShown(page), PATIENT).toBeCloseTo(18, -0.5);
    await expect.poll(() => requests.join(), PATIENT).toContain(encodeURIComponent(queryOf(page).get('from')));
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download CSV').click()]);
    const rows = readFileSync(await download.path(), 'utf8')
      .trim()
      .split(/\r?\n/);
    expect(rows[0]).toContain('well.level');
    expect(rows.length).toBeCloseTo(daysShown(page) * 288, -1);
    expect(rows.filter((row) => row.includes(',2777,'))).toHaveLength(1);
    await button(page, 'Zoom in').press('Enter');
    await expect.poll(() => daysShown(page), PATIENT).toBeCloseTo(9, -0.5);
    await page.goBack();
    await page.goBack();
    expect(queryOf(page).get('last')).toBe('90d');

    await button(page, 'Custom').click();
    await page.getByLabel('From').fill('2020-03-01T00:00');
    await page.getByLabel('To', { exact: true }).fill('2020-03-03T00:00');
    await page.keyboard.press('Enter');
    await sees(page, 'No readings in this range');
    expect(daysShown(page)).toBe(2);

    await button(page, '15 min').click();
    await button(page, 'Choose points').click();
    await page.getByRole('searchbox').fill('RUN');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.locator('canvas').count(), PATIENT).toBe(1);
    site.plant.level = 4000;
    await sees(page, 'Alarms in this range');
    expect(await canvas.evaluate((element) => element.isConnected)).toBe(true);
    expect(await page.evaluate(() => document.activeElement.value)).toBe('RUN');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(screen.viewport.width);

    await page.locator('.flags a').click();
    await sees(page, /Alarms above 3000 mm\. Normally .* above that/);
    expect(await button(page, /Mark as normal|Relearn/).count()).toBe(0);
    await button(page, /^Acknowledge:/).click();
    await page.getByLabel('Your name').fill('Ada');
    await page.keyboard.press('Enter');
    await sees(page, 'was acknowledged by Ada');
    await button(page, /^Shelve/).click();
    await page.locator('dialog').getByRole('button', { name: 'Shelve' }).click();
    await sees(page, 'Shelved by Ada');
    expect((await site.status()).silences).toMatchObject([{ kind: 'shelf', target: 'high-level' }]);
    expect(problems).toEqual([]);
  },
);

test(
  "an anomaly's page shows its score, falls back to its evidence, and differs from a dead device's",
  SLOW,
  async (context) => {
    needPrograms(context, 'chromium');
    const site = await chartsSite('shape: { kind: auto, inputs: [well.level], learn: 5s }');
    await site.once(({ monitors }) => monitors.some(({ name, score }) => name === 'shape' && score !== undefined));
    site.plant.level = 2500;
    const { page, problems } = await openPage(`${site.url}/#/alarms/${await site.alarmOf('shape')}`);
    await page.locator('figure', { hasText: 'Anomaly score' }).getByText('In view').waitFor();
    expect(await button(page, /^(Mark as normal|Relearn|Start maintenance)/).count()).toBe(3);
    expect(problems).toEqual([]);

    const empty = { points: [{ point: 'well.level', trace: { steps: [], values: [] } }], alarms: [] };
    await page.route('**/api/series*', (route) => route.fulfill({ json: empty }));
    await sees(page, 'the ones that the alarm carries');
    await page.locator('figure', { hasText: 'well.level' }).getByText('In view').waitFor();
    await page.unrouteAll();

    await button(page, /^Mark as normal/).click();
    await page.locator('dialog').getByText('stands until the monitor finds the readings normal').waitFor();
    await page.getByLabel('Your name').fill('Ana');
    await page.keyboard.press('Enter');
    await site.once(({ monitors }) => monitors.some(({ markedNormal }) => markedNormal));
    await page.locator('.badge', { hasText: 'marked as normal' }).waitFor();

    await site.device.close();
    await page.goto(`${site.url}/#/alarms/${await site.alarmOf('silent:well')}`);
    await sees(page, 'well stopped giving readings');
    await sees(page, 'Bus health');
    await sees(page, 'Now missing: ');
    await sees(page, 'In view');
    expect(await button(page, /Mark as normal|Relearn/).count()).toBe(0);

    await page.goto(`${site.url}/#/trends?points=well.levle&from=soon`);
    await sees(page, 'cannot be read');
    await sees(page, /Did you mean "well.level"/);
  },
);
