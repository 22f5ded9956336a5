// A gateway that only serves its page, so that its store stays as it was filled.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** Returns the file's path. An agent needs a device; this one never answers. */
export async function writeIdleConfig(folder: string): Promise<string> {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent.unref(), 'listening');
  const config = join(folder, 'picket.yaml');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    config,
    `gateway: { id: bench, dataDir: data, maxSize: 20GB }
web: { listen: '127.0.0.1:0' }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${(silent.address() as AddressInfo).port} } }
devices: { absent: { bus: plc, every: 1h, points: { x: { table: coil, address: 0 } } } }
`,
  );
  return config;
}

/** The address that the agent logs. The rest of its log is passed on. */
export function pageOf(agent: ChildProcessWithoutNullStreams): Promise<string> {
  return new Promise((resolve, reject) => {
    createInterface(agent.stderr).on('line', (line) => {
      const [address] = /http:\/\/[\d.:]+\d/.exec(line) ?? [];
      if (address) resolve(address);
      else console.error(line);
    });
    agent.on('exit', () => reject(new Error('The agent has ended.')));
  });
}
