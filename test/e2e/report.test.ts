import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../foundation/random.ts';
import { openPage } from '../rigs/chromium.ts';
import { picket, scratchFolder, until } from '../rigs/picket.ts';
import { needPrograms } from '../rigs/programs.ts';

const NAME = '</script><img src=x> & flow';
const FILE = '<b>april.csv';

function csv(rows: number, faultAt = Infinity) {
  const random = seededRandom(1);
  const lines = Array.from({ length: rows }, (_, row) => {
    const [level, flow] = [2, 9].map((centre) => centre + 0.3 * Math.sin(row / 15) + 0.01 * random.normal());
    return [
      new Date(Date.UTC(2024, 3, 1) + row * 900_000).toISOString(),
      level,
      row >= faultAt && row < faultAt + 20 ? 0 : flow,
    ];
  });
  return `time,level,${NAME}\n${lines.join('\n')}\n`;
}

async function reportOf(data: string) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'normal.csv'), csv(2000));
  writeFileSync(join(cwd, FILE), data);
  await picket('train normal.csv --kind sensor-check --out well.model'.split(' '), { cwd });
  expect(await picket(['detect', FILE, '--model', 'well.model', '--report', 'out.html'], { cwd })).toMatchObject({
    code: 0,
  });
  const page = await openPage(join(cwd, 'out.html'));
  const texts = (selector: string) =>
    page.evaluate(`[...document.querySelectorAll('${selector}')].map((one) => one.textContent.trim())`);
  return { page, texts };
}

test("the report draws with no network, keeps users' text as text, and zooms to an alarm", async (context) => {
  needPrograms(context, 'chromium');
  const { page, texts } = await reportOf(csv(1000, 672));
  expect(await texts('canvas')).toHaveLength(3);
  expect(await texts('h1, mark')).toEqual([FILE, NAME]);
  expect(await texts('img, b')).toEqual([]);

  const picture = () => page.evaluate("document.querySelector('canvas').toDataURL()");
  const whole = await picture();
  await page.evaluate("document.querySelector('tbody button').click()");
  expect(await texts('#range')).toEqual([expect.stringMatching(/^2024-04-07 09:00:00 to\s2024-04-0[89]/)]);
  expect((await texts('figcaption')).slice(1)).toEqual([NAME, 'level']);
  const zoomed = await picture();
  expect(zoomed).not.toBe(whole);

  await page.useScheme('dark');
  await until(async () => (await picture()) !== zoomed);
  await page.resize(360, 700);
  await until(() =>
    page.evaluate("document.querySelector('canvas').width < 360 && document.documentElement.scrollWidth <= 360"),
  );
  expect(page.problems).toEqual([]);
  expect(page.requests).toEqual([expect.stringMatching(/^file:.*out\.html$/)]);
});

test('a file of one row and no alarm still gives a working page', async (context) => {
  needPrograms(context, 'chromium');
  const { page, texts } = await reportOf(csv(1));
  expect(await texts('canvas')).toHaveLength(3);
  expect((await texts('aside'))[0]).toContain('None was raised');
  expect(page.problems).toEqual([]);
});

test("a meter's total is read out with every whole digit", async (context) => {
  needPrograms(context, 'chromium');
  const { page, texts } = await reportOf(`time,level,${NAME}\n2024-04-01T00:00:00Z,123456789,9\n`);
  const readout = await until(async () => {
    await page.page.locator('.u-over').nth(1).hover();
    return (await texts('.readout'))[1];
  });
  expect(readout).toBe('2024-04-01 00:00:00  123456789');
});
