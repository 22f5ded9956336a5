import type { Site } from './site.ts';

/** Each is loaded only when it is asked for. */
export const SITES: Readonly<Record<string, () => Promise<Site>>> = {
  'pump-station': async () => (await import('./pump-station.ts')).pumpStation,
  bridge: async () => (await import('./bridge.ts')).bridge,
  'wind-turbine': async () => (await import('./wind-turbine.ts')).windTurbine,
  'steam-turbine': async () => (await import('./steam-turbine.ts')).steamTurbine,
};
