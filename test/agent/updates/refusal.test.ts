import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Ground } from '../../../agent/updates/refusal.ts';
import { changeState } from '../../../agent/updates/state.ts';
import { decode, encode } from '../../../agent/updates/transport/messages.ts';
import { Reception } from '../../../agent/updates/transport/reception.ts';
import { scratchFolder } from '../../rigs/picket.ts';
import { startDesk } from '../../rigs/release-desk.ts';

const TRANSFER = '0123456789abcdef';

test("a gateway's refusal states its ground, and again to a sender that missed it", async () => {
  const { parcel, publicKey } = await startDesk();
  const dataDir = scratchFolder();
  const configFile = join(dataDir, 'picket.yaml');
  const site = { gateway: 'ps-1', dataDir, configFile, folder: join(dataDir, 'updates'), keys: [publicKey] };
  let last: ReturnType<typeof decode>;
  const reception = new Reception({ site, report() {} } as never, 'office', (payload) => {
    last = decode(payload);
  });
  let runs = 0;
  async function send({ bytes }) {
    const offer = encode('offer', TRANSFER, bytes.length, String(runs++));
    reception.receive(offer);
    reception.receive(encode('chunk', TRANSFER, 0, bytes));
    await reception.settled();
    const first = last;
    reception.receive(offer);
    expect(last).toEqual(first);
    return last;
  }
  const active = parcel('1.0.1');
  expect(await send(active)).toMatchObject({ kind: 'staged', number: 0 });
  changeState(site as never, (state) => Object.assign(state, { active: state.staged, staged: [] }));
  for (const [release, number] of [
    [active, Ground.active],
    [parcel('1.0.0'), Ground.unsuited],
    [parcel('1.0.2', 'config', 100, { installedConfig: 'f'.repeat(16) }), Ground.edited],
    [parcel('1.0.2', 'model', 100, { gateways: ['ps-2'] }), Ground.faulty],
    [{ bytes: Buffer.alloc(100) }, Ground.faulty],
  ] as const)
    expect(await send(release)).toMatchObject({ kind: 'refused', number });
}, 40_000);
