// Polls a simulated 9,600-baud line with the built executable. Usage: npm run bench:bus -- [EXECUTABLE] [SECONDS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { readTime } from '../../drivers/modbus/wire-time.ts';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { ModbusServer } from '../../drivers/simulator/modbus/server.ts';
import { serveOnNewPty } from '../../drivers/simulator/modbus/tty-server.ts';
import { preciseTimers } from '../../drivers/simulator/timers.ts';
import { SECOND } from '../../foundation/duration.ts';
import { executableToMeasure } from './executable.ts';

const executable = executableToMeasure(process.argv[2]);
const span = Number(process.argv[3] ?? 30) * SECOND;
const BAUD = 9600;
const LIVE = [1, 2];

/** Counts the whole reads that live units served, from the first request on. */
async function measure(title: string, every: number, registers: number, dead: readonly number[]): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'picket-bench-'));
  const path = join(folder, 'tty');
  const started = Promise.withResolvers<number>();
  const served: number[] = [];
  const answer = responderOf(new Map(LIVE.map((unitId) => [unitId, { read: () => served.length & 0xffff }])));
  const respond = (unitId: number, request: Buffer): Buffer | undefined => {
    started.resolve(performance.now());
    if (LIVE.includes(unitId) && request.readUInt16BE(3) === registers) served.push(performance.now());
    return answer(unitId, request);
  };
  const server = new ModbusServer({ link: 'modbus-rtu', respond, wire: { baud: BAUD }, timers: preciseTimers });
  const tty = await serveOnNewPty(server, path);

  const points = Object.fromEntries(
    Array.from({ length: registers }, (_, address) => [`r${address}`, { table: 'holding', address }]),
  );
  const devices = Object.fromEntries(
    [...dead, ...LIVE].map((unitId) => [`u${unitId}`, { bus: 'line', unitId, every: `${every}ms`, points }]),
  );
  const buses = { line: { type: 'modbus-rtu', path, baud: BAUD } };
  const config = join(folder, 'picket.yaml');
  writeFileSync(
    config,
    stringify({ gateway: { id: 'bench', dataDir: 'data' }, buses, devices }, { aliasDuplicateObjects: false }),
  );
  const agent = spawn(executable, ['run', '-c', config], { stdio: 'ignore' });
  const ended = once(agent, 'close');
  try {
    const start = await Promise.race([started.promise, ended]);
    if (typeof start !== 'number') throw new Error(`${executable} ended before it polled.`);
    await sleep(span);
    const polls = served.filter((time) => time < start + span).length;
    const wireAllows = span / readTime({ characterTime: (10 * SECOND) / BAUD }, 2 * registers);
    const possible = Math.min(wireAllows, (LIVE.length * span) / every);
    const share = ((100 * polls) / possible).toFixed(1);
    console.log(
      `${title}: ${polls} of ${possible.toFixed(0)} polls (${share}%), ${server.wire?.violationCount} short silences`,
    );
  } finally {
    agent.kill();
    await ended;
    await tty.close();
    rmSync(folder, { recursive: true });
  }
}

await measure('Overloaded, 20 registers a poll', 10, 20, []);
await measure('Overloaded, 2 registers a poll', 10, 2, []);
await measure('Every 100 ms, 1 dead unit', 100, 2, [11]);
await measure('Every 100 ms, 3 dead units', 100, 2, [11, 12, 13]);
