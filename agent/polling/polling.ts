import { instrumentOf } from './device-instrument.ts';
import { type DeviceHealth, type PollingParts, startPoller } from './poller.ts';
import type { PollingConfig } from './section.ts';

export type { DeviceHealth, PollingParts };

export interface Polling {
  health(): DeviceHealth[];
  /** No frame follows the call. Resolves once every port is closed. */
  stop(): Promise<void>;
}

/** Each bus has its own link, so none waits for another. */
export function startPolling(config: PollingConfig, parts: PollingParts): Polling {
  const buses = config.buses.map((bus) => ({ name: bus.name, link: bus.driver.open(bus) }));
  const steady = (): number => parts.clock.steady();
  const pollers = buses.flatMap(({ name, link }) =>
    config.devices
      .filter(({ bus }) => bus === name)
      .map((device) => {
        const raw = link.attach(device);
        return startPoller(device, { ...instrumentOf(device, raw, steady), faults: raw.faults }, parts);
      }),
  );
  return {
    health: () => pollers.map((poller) => poller.health()),
    async stop() {
      for (const poller of pollers) poller.stop();
      await Promise.all(buses.map(({ link }) => link.close()));
    },
  };
}
