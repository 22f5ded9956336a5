import { configFile } from './agent-parts.ts';
import { serveRegisters } from './registers.ts';

/** A radar, a monitor that alarms above 4, and further sections. Returns the config's path. */
export async function levelSite(level: () => number, sections: string) {
  const radar = await serveRegisters(level);
  return configFile(`gateway: { id: ps-1, dataDir: data }
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${radar.port} }
devices:
  radar: { bus: plc, every: 50ms, timeout: 20s, points: { level: { table: holding, address: 0, unit: m } } }
monitors:
  high-level: { kind: limit, inputs: [radar.level], above: 4, priority: high }
${sections}
`);
}
