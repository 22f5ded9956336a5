import { parse, stringify } from 'yaml';
import type { Site } from '../demo/site.ts';
import type { Settings } from './settings.ts';

type Section = Record<string, Record<string, unknown>>;

const LOOPBACK_OF_WILDCARD: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** The site's own config, on the simulator's bus and at a pace for watching. */
export function pollingConfig(site: Site, { link, endpoint, baud, parity, speed }: Settings): string {
  const { buses, devices, monitors } = parse(site.config(0)) as Record<string, Section>;
  const bus =
    endpoint.kind === 'socket'
      ? { type: link, host: LOOPBACK_OF_WILDCARD[endpoint.host] ?? endpoint.host, port: endpoint.port }
      : { type: link, path: endpoint.gatewayPath, baud, parity };
  const [busName] = Object.keys(buses);
  for (const device of Object.values(devices)) {
    Object.assign(device, { bus: busName, every: '1s' });
    // The demo stretches these to suit its fast clock.
    delete device.timeout;
    delete device.silentAfter;
  }
  // A model is a file beside the config, and a wet well's flows are true only in the agent's own time.
  const rules = Object.entries(monitors).filter(
    ([, monitor]) => !('model' in monitor) && (speed === 1 || monitor.kind !== 'wet-well'),
  );
  const config = {
    gateway: { id: 'simulated', dataDir: 'simulated-data' },
    buses: { [busName]: bus },
    devices,
    monitors: Object.fromEntries(rules),
  };
  return `# Polls a simulation of ${site.title}.\n${stringify(config)}`;
}

export function unitIdsOf(site: Site): number[] {
  const { devices } = parse(site.config(0)) as Record<string, Section>;
  return Object.values(devices).map(({ unitId }) => Number(unitId));
}
