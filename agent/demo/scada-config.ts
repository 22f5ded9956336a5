/** The config lines of `float32` input registers that lie side by side from address 0. Takes each point's unit. */
export function floatPoints(units: Readonly<Record<string, string>>): string {
  return Object.entries(units)
    .map(
      ([name, unit], index) =>
        `\n      ${name}: { table: input, address: ${2 * index}, type: float32, unit: "${unit}" }`,
    )
    .join('');
}

/** The opening lines of a device on the bus `scada`, which gives 10-minute means. Its patience suits a fast clock. */
export const scadaDevice = (unitId: number): string => `
    bus: scada
    unitId: ${unitId}
    every: 10m
    timeout: 1m
    silentAfter: 5h
    points:`;
