import { expect, test } from 'vitest';
import { configFile } from '../rigs/agent-parts.ts';
import { DESKTOP, openPage, PHONE } from '../rigs/chromium.ts';
import { freePort, pageAddress, startPicket, until } from '../rigs/picket.ts';
import { needPrograms } from '../rigs/programs.ts';
import { serveRegisters } from '../rigs/registers.ts';

const HOSTILE = '<img src=x onerror=alert(1)>';

/** A well at `level`, with an alarm above 4. `more` goes on after its device. */
async function openSite(screen, level: number, more = '', monitors = '') {
  const well = { level };
  const plc = await serveRegisters(() => well.level);
  const config = configFile(`gateway: { id: ps-1 }
web: { listen: "127.0.0.1:0" }
monitors:
  rising: { kind: limit, inputs: [well.level], above: 4, priority: low }
  spill: { kind: limit, inputs: [well.level], above: 8, priority: critical }
${monitors}
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${plc.port} }
  crowded: { type: modbus-tcp, host: 127.0.0.1, port: ${plc.port} }
  cut: { type: modbus-tcp, host: 127.0.0.1, port: ${await freePort()} }
devices:
  well: { bus: plc, every: 200ms, timeout: 20s, points: { level: { table: holding, address: 0, unit: "${HOSTILE}" } } }
${more}`);
  const agent = startPicket(['run', '-c', config]);
  const address = await pageAddress(agent);
  const browser = await openPage(address, screen);
  const { page } = browser;
  const shows = (text) => page.getByText(text).first().waitFor();
  const click = (name: string) => page.getByRole('button', { name }).click();
  return { ...browser, agent, address, well, shows, click };
}

test('on a phone, it says what is wrong, keeps text as text and takes actions', async (context) => {
  needPrograms(context, 'chromium');
  const dead = '  radar: { bus: cut, silentAfter: false, points: { depth: { table: holding, address: 0 } } }';
  const { page, shows, click, problems, requests, address } = await openSite(PHONE, 9, dead);
  const expectFit = async () => {
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
    const heights = await page.$$eval('a, button, summary', (all) => all.map((one) => one.offsetHeight));
    expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);
    expect(await page.locator('img').count()).toBe(0);
  };
  await shows('2 alarms standing');
  await shows('Device radar: no readings');
  await shows('missing: no-link');
  expect(await page.title()).toBe('✖ 2 alarms standing · ps-1');
  expect(await page.locator('.alarm h3').allTextContents()).toEqual(['spill', 'rising']);
  expect(await page.locator('.alarm').first().textContent()).toContain(HOSTILE);

  await click('Acknowledge: spill');
  await page.getByLabel('Your name').fill(HOSTILE);
  await page.keyboard.press('Enter');
  await shows(`acknowledged by ${HOSTILE}`);
  await click('Acknowledge: rising');
  await shows('2 alarms standing, acknowledged');

  await click('Start maintenance');
  await page.getByLabel('Reason').fill('w'.repeat(200));
  await page.keyboard.press('Enter');
  await shows('4 h left');
  await expectFit();
  await click('End now');
  await shows('Maintenance of the site has ended.');

  await page.getByRole('link', { name: 'Buses' }).click();
  await shows('refuses the connection');
  await expectFit();
  await page.getByRole('link', { name: 'Alarms', exact: true }).click();
  await shows('Newest first');
  expect(await page.locator('.alarm').count()).toBe(2);
  await expectFit();
  expect(await page.getByRole('link', { name: 'Demo' }).count()).toBe(0);
  expect(problems).toEqual([]);
  expect(requests.filter((url) => !url.startsWith(address))).toEqual([]);
});

test('the keyboard alone acknowledges, and a silent gateway is never shown as well', async (context) => {
  needPrograms(context, 'chromium');
  const { page, shows, click, well, agent, problems, requests } = await openSite(DESKTOP, 5);
  const focused = () => page.evaluate('document.activeElement.textContent');
  await shows('1 alarm standing');
  await until(async () => {
    await page.keyboard.press('Tab');
    return (await focused()) === 'Acknowledge';
  });
  await page.keyboard.press('Enter');
  await page.getByLabel('Your name').waitFor();
  await page.keyboard.type('Ana\n');
  await shows('acknowledged by Ana');
  expect(await focused()).toBe('Acknowledged');
  const lines = await page.getByRole('button', { name: 'Acknowledged' }).evaluate((button) => {
    const range = button.ownerDocument.createRange();
    range.selectNodeContents(button);
    return range.getClientRects().length;
  });
  expect(lines).toBe(1);
  well.level = 1;
  await shows('All well');
  expect(problems).toEqual([]);

  await page.clock.install();
  const hide = (hidden: boolean) =>
    page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'))`);
  await hide(true);
  await until(async () => (await page.title()).includes('Paused'));
  const asked = requests.length;
  await page.clock.runFor(60_000);
  expect(requests).toHaveLength(asked);

  // A frozen gateway refuses nothing, like one whose cable was pulled.
  agent.kill('SIGSTOP');
  await hide(false);
  await shows('Checking…');
  await page.clock.fastForward(9000);
  await shows('No contact with the gateway');
  expect(await page.title()).toContain('No contact');
  expect(await page.getByText('All well').count()).toBe(0);
  agent.kill('SIGCONT');
  await shows('All well');

  agent.kill('SIGKILL');
  await click('Start maintenance');
  await page.getByLabel('Reason').press('Enter');
  await page.locator('dialog').getByText('did not answer').waitFor();
});

test('it shows a blind monitor, relearns and shelves', async (context) => {
  needPrograms(context, 'chromium');
  const dead = '  radar: { bus: cut, silentAfter: false, points: { depth: { table: holding, address: 0 } } }';
  const monitors = `  deep: { kind: limit, inputs: [radar.depth], above: 4 }
  drift: { model: "picket:level", inputs: [well.level] }`;
  const { page, shows, click, problems } = await openSite(DESKTOP, 5, dead, monitors);
  await page.locator('li', { hasText: 'deep' }).getByText('no readings', { exact: true }).waitFor();
  await shows('Monitor deep: no readings');
  expect(await page.getByRole('button', { name: 'Relearn' }).count()).toBe(1);
  await click('Relearn: drift');
  await page.getByLabel('Your name').fill('Ana');
  await page.keyboard.press('Enter');
  await shows('drift learns a new baseline');

  await page.locator('a.alarm').click();
  await click('Shelve: rising');
  await page.getByLabel('Reason').press('Enter');
  await shows('Shelved by Ana until');
  await click('End now');
  await page.getByRole('button', { name: 'Shelve: rising' }).waitFor();
  expect(problems).toEqual([]);
});

test('a site of 5,000 points starts folded, and finds any point', async (context) => {
  needPrograms(context, 'chromium');
  const points = Array.from({ length: 100 }, (_, index) => `p${index}: { table: holding, address: 0 }`).join(', ');
  // Skipped polls are a finding, so these keep off the well's bus and have time to spare.
  const devices = Array.from(
    { length: 50 },
    (_, index) => `  d${index}: { bus: crowded, every: 10s, timeout: 20s, points: { ${points} } }`,
  );
  const { page, shows } = await openSite(PHONE, 3, devices.join('\n'));
  await shows('51 devices answering');
  expect(await page.locator('*').count()).toBeLessThan(1000);
  await page.getByLabel('Find a point').fill('D49.p99');
  await shows('1 point found');
  expect(await page.locator('.points a').getAttribute('href')).toBe('#/trends?points=d49.p99');
});

test("the demo's panel cuts the link, injects a fault and repairs it", async (context) => {
  needPrograms(context, 'chromium');
  const demo = startPicket(['demo', '--stay']);
  const [address] = await until(() => /(?<=page is at )\S+\//.exec(demo.stdout));
  const { page, problems } = await openPage(`${address}#/demo`);
  const inject = page.getByRole('button', { name: /Inject: .* loses power/ });
  await inject.click();
  // The story's own fault may have made the plant faulty already.
  await inject.waitFor({ state: 'detached' });
  await page.getByText('faulty', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'Repair' }).click();
  await page.getByText('healthy', { exact: true }).waitFor();
  // The story may have cut the link before it gave way.
  const link = page.getByRole('button', { name: 'the link' });
  const before = await link.textContent();
  await link.click();
  await until(async () => (await link.textContent()) !== before);
  expect(problems).toEqual([]);
});
