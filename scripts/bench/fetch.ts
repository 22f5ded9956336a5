// Times `picket fleet fetch` from a running agent with 30 days of 200 points at 1 Hz, through Mosquitto on loopback.
// Usage: node scripts/bench/fetch.ts [EXECUTABLE]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatBytes } from '../../foundation/byte-size.ts';
import { DAY } from '../../foundation/duration.ts';
import { startMosquitto } from '../../test/rigs/mosquitto.ts';
import { executableToMeasure } from './executable.ts';
import { fill, repeat, signal } from './filled-store.ts';

const executable = executableToMeasure(process.argv[2]);
const ONE_DAY = '--from 2026-01-15 --to 2026-01-15';
const CASES = {
  'A day of one point': `${ONE_DAY} --points d3.p7`,
  'A day of 200 points': ONE_DAY,
  '30 days of one point': '--to 2026-01-30 --points d3.p7',
  '30 days of 200 points, --summary 15m': '--to 2026-01-30 --summary 15m',
};

const folder = mkdtempSync(join(tmpdir(), 'picket-bench-'));
const [config, out] = [join(folder, 'picket.yaml'), join(folder, 'out.csv')];
const broker = await startMosquitto();
// An agent needs a device. This one never answers, so the store stays as it was filled.
const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
await once(silent.unref(), 'listening');
writeFileSync(
  config,
  `gateway: { id: big, maxSize: 20GB }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${(silent.address() as AddressInfo).port} } }
devices: { absent: { bus: plc, unitId: 1, every: 1h, points: { x: { table: coil, address: 0 } } } }
uplinks: { office: { type: mqtt, url: "${broker.url}" } }`,
);
await fill(config, DAY, (time, point) => Math.round(signal(time, point, 0.002) * 10) / 10, 0.1);
repeat(config, 30);
const agent = spawn(executable, ['run', '-c', config], { stdio: 'ignore' });
const peakOf = (pid?: number): string => /VmHWM:\s*(.*)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? '';
try {
  execFileSync(executable, ['fleet', 'fetch', 'big', '--url', broker.url, '--to', '2025-01-01', '--out', out]);
  console.log(`The agent's peak memory before: ${peakOf(agent.pid)}`);
  for (const [title, options] of Object.entries(CASES)) {
    const began = performance.now();
    const args = ['fleet', 'fetch', 'big', '--url', broker.url, '--out', out, ...options.split(' ')];
    const office = spawn(executable, args);
    const lines = (await office.stderr.toArray()).join('').trim().split('\n');
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    console.log(`${title}: ${seconds} s, ${formatBytes(statSync(out).size)}. ${lines.at(-1)}`);
  }
  console.log(`The agent's peak memory after: ${peakOf(agent.pid)}`);
} finally {
  agent.kill();
  await once(agent, 'close');
  await broker.close();
  rmSync(folder, { recursive: true });
}
