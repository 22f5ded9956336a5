import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../agent/uplinks/webhook-receiver.ts';
import { startFleet } from '../rigs/fleet.ts';
import { parseLines, until } from '../rigs/picket.ts';

/** Returns what writes the files back in place, which leaves them the same inodes, as an image of the card does. */
function takeImage(folder: string) {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const image = files.map(({ name }) => [join(folder, name), readFileSync(join(folder, name))] as const);
  return () => {
    for (const [path, bytes] of image) writeFileSync(path, bytes);
  };
}

test('after a card is restored from an image, new alarms under old numbers reach the office once', async () => {
  const fleet = await startFleet(1, { updates: false });
  const [gateway] = fleet.gateways;
  const receiver = await startReceiver();
  const watch = fleet.startAtDesk('fleet', 'watch', '--webhook', receiver.url, '--state', 'watch');
  const events = fleet.startAtDesk('fleet', 'events', '--json');
  await until(() => watch.stderr.includes('Watching') && events.stderr.includes('Following'));
  const alarmIds = (all) => all.filter(({ type }) => type.startsWith('alarm.')).map(({ id }) => id);
  const sent = () => [...new Set(alarmIds(gateway.events()))];
  const posted = () => alarmIds(receiver.taken.map((body) => JSON.parse(body)));
  const printed = () => alarmIds(parseLines(events.stdout));
  async function moveLevel(...levels: number[]) {
    for (const level of levels) {
      const count = sent().length + 1;
      fleet.level = level;
      await until(() => [sent(), posted(), printed()].every(({ length }) => length >= count));
    }
  }

  await moveLevel(5, 1);
  await gateway.stop();
  const restore = takeImage(join(gateway.folder, 'data'));
  await gateway.start();
  await moveLevel(5, 1);
  await gateway.stop();
  restore();
  await gateway.start();
  await moveLevel(5, 1);

  expect(new Set(gateway.events().map(({ journal }) => journal)).size).toBe(1);
  expect([posted(), printed()]).toEqual([sent(), sent()]);
  await until(() => events.stderr.includes('its journal has gone back'));
});
