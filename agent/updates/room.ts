import { statfsSync } from 'node:fs';
import { type Bytes, formatBytes } from '../../foundation/byte-size.ts';
import { OperationError } from '../../foundation/errors.ts';

export function checkRoom(folder: string, needed: Bytes): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < needed)
    throw new OperationError(`The release needs ${formatBytes(needed)} free in ${folder}. Make room there.`);
}
