import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readPowerCurve } from '../../../agent/workbench/power-curve.ts';

const folder = mkdtempSync(join(tmpdir(), 'picket-curve-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, 'curve.csv'), text);
  return readPowerCurve(join(folder, 'curve.csv'));
}

test.each([
  '3,0\n7.5,900\n13,2000\n',
  'Type 2000\n\nWind speed [m/s];Power [kW]\n3;0\n7,5;900\n\n13;2000\n',
  'POWER,Ct,WIND\n0,0.9,3\n900,0.8,7.5\n2000,0.3,13\n',
])('a curve saved as %j is read', async (text) => {
  expect((await read(text)).flat()).toEqual([3, 0, 7.5, 900, 13, 2000]);
});

test.each([
  ['wind,power\n3,0\n7,lots\n', /curve.csv:3: "lots" is not a number/],
  ['wind,power\nn/a,0\n7,900\n', /curve.csv:2: "n\/a" is not a number/],
  ['wind;power\n7,5;900\n13;2.000\n', /fraction or thousands/],
  ['3,0,1\n7,900,1\n', /two numbers a row/],
  ['wind;power\n3;0\n13;2,000\n', /fraction or thousands/],
])('%j is refused with its cause', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
