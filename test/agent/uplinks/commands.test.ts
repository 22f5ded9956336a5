import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { encode, MOST_CHUNK_BYTES } from '../../../agent/updates/transport/messages.ts';
import { Commands } from '../../../agent/uplinks/mqtt/commands.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';

test('chunks of no admitted release count as junk, so a flood of them ends the subscription', async () => {
  const dataDir = scratchFolder();
  const site = { gateway: 'ps-1', dataDir, folder: join(dataDir, 'updates'), keys: [] } as never;
  const warn = vi.fn();
  const commands = new Commands({
    name: 'office',
    updates: { site, report() {} },
    handlers: {},
    topic: (leaf) => leaf,
    eventsSent: async () => {},
    log: { debug() {}, info() {}, warn, error() {} },
  });
  onTestFinished(() => commands.finish());
  const subscribe = vi.fn(async (_topic, _listener) => ({ kind: 'acknowledged' }));
  const unsubscribe = vi.fn();
  commands.use({ isOpen: true, subscribe, unsubscribe } as never);
  await until(() => subscribe.mock.calls.length > 0);
  const [[topic, hear]] = subscribe.mock.calls;
  const stray = encode('chunk', '0123456789abcdef', 0, Buffer.alloc(MOST_CHUNK_BYTES));
  for (let bytes = 0; bytes < 11e6; bytes += stray.length) hear(stray, topic, false);
  expect(unsubscribe).toHaveBeenCalledWith('commands');
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('flooded'));
});
