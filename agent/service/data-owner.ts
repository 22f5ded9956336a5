import { statSync } from 'node:fs';

/**
 * Under sudo, becomes for good the user who owns the data folder, so that the service can replace whatever this process
 * writes there. Open first any file that only root may read.
 */
export function becomeOwnerOf(dataDir: string): void {
  if (process.geteuid?.() !== 0) return;
  const owner = statSync(dataDir, { throwIfNoEntry: false });
  if (!owner || owner.uid === 0) return;
  process.setgroups?.([owner.gid]);
  process.setgid?.(owner.gid);
  process.setuid?.(owner.uid);
}
