import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configFile } from '../rigs/agent-parts.ts';
import { jsonLines, startPicket, until } from '../rigs/picket.ts';
import { needPrograms } from '../rigs/programs.ts';
import { serveRegisters } from '../rigs/registers.ts';

test.for(['while the agent runs', 'between two runs'])(
  'readings from 1970 are corrected when the clock is set %s',
  async (when, context) => {
    needPrograms(context, 'faketime');
    context.skip(existsSync('/run/systemd/system'), "this machine's time service would speak for the faked clock");
    let polls = 0;
    const instrument = await serveRegisters(() => ++polls);
    const config = configFile(`gateway: { id: ps-1, dataDir: data }
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${instrument.port} }
devices:
  radar: { bus: plc, every: 50ms, timeout: 20s, points: { level: { table: holding, address: 0 } } }
monitors:
  at-once: { kind: limit, inputs: [radar.level], above: 0 }
  delayed: { kind: limit, inputs: [radar.level], above: 0, for: 10m }
`);
    const timeFile = `${config}.time`;
    const setClock = (secondsBehind) => {
      writeFileSync(`${timeFile}.new`, `-${secondsBehind}\n`);
      renameSync(`${timeFile}.new`, timeFile);
    };
    const env = {
      LD_PRELOAD: execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim(),
      FAKETIME_TIMESTAMP_FILE: timeFile,
      FAKETIME_NO_CACHE: '1',
      DONT_FAKE_MONOTONIC: '1',
    };
    const lines = (...args) => jsonLines([...args, '-c', config]);
    const frames = () => lines('export', '--format', 'jsonl');
    const morePolls = (least = polls + 10) => until(() => polls > least);
    const stop = async () => {
      agent.kill('SIGTERM');
      expect((await agent.exited).code).toBe(0);
    };

    const began = Date.now();
    const behind = Math.floor(began / 1000) - 60;
    setClock(behind);
    let agent = startPicket(['run', '-c', config], { env });
    await until(async () => (await frames()).length > 0);
    expect((await frames())[0]).toMatchObject({ time: expect.stringMatching(/^1970/), clock: 'unsynchronised' });
    if (when === 'between two runs') await stop();
    setClock(0);
    if (when === 'between two runs') agent = startPicket(['run', '-c', config], { env });
    await morePolls();
    const ended = Date.now();
    setClock(behind);
    await morePolls();
    setClock(0);
    await morePolls();
    await stop();

    const stored = await frames();
    expect(stored.filter(({ clock }) => clock)).toEqual([]);
    const times = stored.map(({ time }) => Date.parse(time));
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(times[0]).toBeGreaterThan(began - 1000);
    expect(times[0]).toBeLessThan(ended);
    const events = await lines('events', '--json');
    const raised = events.filter(({ type }) => type === 'alarm.raised');
    expect(raised).toMatchObject([
      { monitor: 'at-once', clock: 'unsynchronised', time: expect.stringMatching(/^1970/) },
    ]);
    expect(events.find(({ type }) => type === 'clock.corrected').offset / 1000).toBeCloseTo(behind, 0);
  },
);
