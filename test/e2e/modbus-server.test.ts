import { expect, test } from 'vitest';
import { askPymodbus } from '../agent/modbus-server/pymodbus-client.ts';
import { levelSite } from '../rigs/level-site.ts';
import { freePort, startPicket, until } from '../rigs/picket.ts';

test('a PLC sees the alarm bit follow the level, and the heartbeat move', async () => {
  let level = 5;
  const port = await freePort();
  const config = await levelSite(
    () => level,
    `modbusServer:
  listen: 127.0.0.1:${port}
  registers:
    - { address: 0, alarm: high-level }
    - { address: 1, point: radar.level, type: int16, multiply: 100 }
    - { address: 2, heartbeat: true }`,
  );
  const agent = startPicket(['run', '-c', config]);
  const shows = (alarm, value) =>
    until(async () => {
      const words = await askPymodbus(port, 'c.read_input_registers(0, count=3, slave=1).registers').catch(() => []);
      return words[0] === alarm && words[1] === value && words;
    });
  const raised = await shows(1, 500);
  level = 1;
  expect((await shows(0, 100))[2]).toBeGreaterThan(raised[2]);
  agent.kill('SIGTERM');
  expect((await agent.exited).code).toBe(0);
});
