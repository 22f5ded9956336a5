// Points of every table, type and byte order: what pymodbus serves, how each is configured, and what must be read.
import type { QualityName } from '../../../drivers/frame.ts';
import type { Served } from '../../rigs/pymodbus.ts';

const SAMPLES = {
  int16: [-12_345, 32_767],
  uint16: [0xfe01, 0],
  int32: [-123_456_789, 2 ** 31 - 1],
  uint32: [0xfedc_ba98, 1],
  int64: [-0x12_3456_789a_bcden, -(2n ** 63n)],
  uint64: [0x1f_edcb_a987_6543n, 0xfedc_ba98_7654_3000n],
  float32: [Math.fround(-1234.567), Math.fround(0.1)],
  float64: [-Math.PI * 1e100, 0.1],
} as const;

export const served: Served[] = [];
export const points: Record<string, object> = {};
export const values: Record<string, number | null> = {};
export const quality: Record<string, QualityName> = {};

function add(name: string, { value, ...place }: Served, expected: number | QualityName, settings = {}) {
  if (value !== undefined) served.push({ ...place, value });
  points[name] = { ...place, ...settings };
  values[name] = typeof expected === 'number' ? expected : null;
  quality[name] = typeof expected === 'number' ? 'good' : expected;
}

// 160 registers without a gap, so each table takes two reads.
for (const table of ['holding', 'input'] as const) {
  let address = table === 'holding' ? 0 : 65_536 - 160;
  for (const type of Object.keys(SAMPLES) as (keyof typeof SAMPLES)[]) {
    for (const order of ['ABCD', 'CDAB', 'BADC', 'DCBA'] as const) {
      for (const [sample, value] of SAMPLES[type].entries()) {
        const name = `${table}-${type}-${order}-${sample}`;
        add(name, { table, address, type, order, value }, Number(value));
        address += Number(type.slice(-2)) / 16;
      }
    }
  }
}
for (let bit = 0; bit < 19; bit++) {
  add(`coil-${bit}`, { table: 'coil', address: 5 + bit, value: bit % 3 === 0 }, bit % 3 === 0 ? 1 : 0);
  add(`discrete-${bit}`, { table: 'discrete', address: bit, value: bit % 4 === 1 }, bit % 4 === 1 ? 0 : 1, {
    invert: true,
  });
}
const table = 'holding';
for (let bit = 0; bit < 16; bit++)
  add(`bit-${bit}`, { table, address: 1000, value: 0x8a13 }, (0x8a13 >> bit) & 1, { bit });
add('inverted', { table, address: 1000 }, 0, { bit: 4, invert: true });
add('scaled', { table, address: 1001, type: 'int16', value: 234 }, 23.4, { scale: 0.1 });
add('celsius', { table, address: 1002, value: 2981 }, 24.95, { scale: 0.1, offset: -273.15 });
add('sentinel', { table, address: 1003, type: 'int16', value: -32_768 }, 'invalid', { scale: 0.1, invalid: [0x8000] });
add('float-sentinel', { table, address: 1004, type: 'float32', value: -999.9 }, 'invalid', { invalid: [-999.9] });
add('nan', { table, address: 1006, type: 'float32', value: Number.NaN }, 'invalid');
add('infinite', { table, address: 1008, type: 'float64', value: Number.NEGATIVE_INFINITY }, 'invalid');
add('huge', { table, address: 1012, type: 'uint64', value: 2n ** 53n + 1n }, 'imprecise');
add('absent', { table, address: 2000 }, 'refused');
