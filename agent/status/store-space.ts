import { statfsSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import type { Status } from './status.ts';

export function storeSpace({ dataDir, maxSize }: Config['gateway']): Pick<Status['store'], 'limit' | 'free'> {
  try {
    const { bavail, bsize } = statfsSync(dataDir);
    return { limit: maxSize, free: bavail * bsize };
  } catch {
    // The folder is not made yet, or its disk has failed, which is when a status is most wanted.
    return { limit: maxSize };
  }
}
