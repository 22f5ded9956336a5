// Bytes that the built executable writes to disk for each reading. Usage: npm run bench:writes -- [EXECUTABLE] [MINUTES]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { MINUTE } from '../../foundation/duration.ts';
import { executableToMeasure } from './executable.ts';
import { noisySite, serveNoise } from './noisy-site.ts';

const executable = executableToMeasure(process.argv[2]);
const minutes = Number(process.argv[3] ?? 60);
const SITE = { devices: 10, points: 20, every: '1s' };

const server = await serveNoise();
const folder = mkdtempSync(join(tmpdir(), 'picket-bench-'));
writeFileSync(join(folder, 'picket.yaml'), stringify(noisySite(server.port, SITE)));
const agent = spawn(executable, ['run'], { cwd: folder, stdio: 'inherit' });
const written = (): number => Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${agent.pid}/io`, 'utf8'))?.[1]);

// The first start unpacks an addon and reserves space for events.
await sleep(10_000);
const before = written();
for (let minute = 1; minute <= minutes; minute++) {
  await sleep(MINUTE);
  const readings = minute * 60 * SITE.devices * SITE.points;
  console.log(`After ${minute} min: ${((written() - before) / readings).toFixed(1)} bytes a reading`);
}
agent.kill();
await once(agent, 'exit');
await server.close();
rmSync(folder, { recursive: true });
