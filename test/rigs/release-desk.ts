import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parcelOf } from '../../agent/fleet/rollout/parcel.ts';
import { readPrivateKey, readPublicKey, writeKeyPair } from '../../agent/updates/keys.ts';
import { packPart, signRelease } from '../../agent/updates/pack.ts';
import { openOffice } from './fleet.ts';
import { startMosquitto } from './mosquitto.ts';
import { scratchFolder } from './picket.ts';

/** A broker, an office, and a key that signs releases of random bytes. */
export async function startDesk() {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const office = await openOffice({ url: broker.url });
  const name = join(scratchFolder(), 'release');
  writeKeyPair(name);
  const parcel = (version, kind = 'model' as 'model' | 'config', size = 100, addressing = {}) => {
    const part = packPart(kind, randomBytes(size), 'pump.model');
    return parcelOf(signRelease([part], { version, ...addressing }, readPrivateKey(`${name}.key`)));
  };
  async function retained(filter) {
    const topics = new Set<string>();
    (await office.subscribe(filter, (_payload, topic, isRetained) => isRetained && topics.add(topic)))();
    return [...topics].sort();
  }
  return { broker, office, parcel, retained, publicKey: readPublicKey(`${name}.pub`) };
}
