import type { ServedValue } from './modbus/unit.ts';

/** The named readings of a plant as `float32` input registers, side by side from address 0. */
export function floatInputs<Name extends string>(
  plant: Readonly<Record<NoInfer<Name>, number>>,
  names: readonly Name[],
): ServedValue[] {
  return names.map((name, index) => ({
    table: 'input',
    address: 2 * index,
    type: 'float32',
    value: () => plant[name],
  }));
}
