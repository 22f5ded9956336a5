import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { HOUR } from '../../foundation/duration.ts';
import { picket, scratchFolder } from '../rigs/picket.ts';

function folderWith(well) {
  const cwd = scratchFolder();
  const config = `buses: { lan: { type: modbus-tcp, host: 127.0.0.1 } }
devices:
  plc:
    bus: lan
    every: 5s
    points:
      level: { table: holding, address: 0, unit: cm }
      p1: { table: coil, address: 0 }
      p2: { table: coil, address: 1 }
monitors:
  well: { kind: wet-well, ${well} }
`;
  writeFileSync(join(cwd, 'picket.yaml'), config);
  return cwd;
}

test("detect replays a flood, in the level point's unit", async () => {
  const cwd = folderWith('level: plc.level, pumps: [plc.p1, plc.p2], area: 12, overflow: 400');
  const plant = new PumpStation(1, 1.8e12);
  plant.addStorm({ start: 1.8e12 + 4 * HOUR, duration: 8 * HOUR, peak: 1.3 });
  const lines = ['time,plc.level,plc.p1,plc.p2'];
  for (let time = 1.8e12; time < 1.8e12 + 14 * HOUR; time += 5000) {
    plant.advanceTo(time);
    lines.push(
      [
        new Date(time).toISOString(),
        (100 * plant.radarLevel).toFixed(1),
        ...plant.pumps.map(({ running }) => +running),
      ].join(),
    );
  }
  writeFileSync(join(cwd, 'data.csv'), lines.join('\n'));
  const { stdout } = await picket(['detect', 'data.csv', '-c', 'picket.yaml', '--monitor', 'well'], { cwd });
  expect(stdout).toMatch(/raised +well:overflow .* will overflow at 400 cm in about \d+ min/);
  expect(stdout).toContain('spill.ended The spill lasted');
  expect(stdout).toContain('2 alarms in');
});

test('check names what a well lacks', async () => {
  const cwd = folderWith('inputs: [plc.level, plc.p1], overflow: 400');
  expect((await picket(['check', '-c', 'picket.yaml'], { cwd })).stderr).toContain('needs either "area"');
});
