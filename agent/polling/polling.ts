import type { Instrument } from '../../drivers/frame.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { Roster } from '../reloading/roster.ts';
import { instrumentOf } from './device-instrument.ts';
import type { OpenBus } from './driver.ts';
import { longestPoll } from './longest-poll.ts';
import { type DeviceHealth, type Poller, type PollingParts, startPoller } from './poller.ts';
import type { BusConfig, DeviceConfig, PollingConfig } from './section.ts';

export type { DeviceHealth, PollingParts };

export interface Polling {
  health(): DeviceHealth[];
  /** The health of only those devices whose last poll failed. */
  failing(): DeviceHealth[];
  /** False while a poll is later than the slowest devices on its bus could make it. */
  isAlive(): boolean;
  /** Unchanged devices on unchanged buses poll on, and their names are returned. No frame of the others' old settings follows. */
  reload(config: PollingConfig): Set<string>;
  /** No frame follows the call. Resolves once every port is closed. */
  stop(): Promise<void>;
}

interface PolledDevice {
  readonly poller: Poller;
  readonly instrument: Instrument;
}

/** One link, and the devices that are polled over it. */
class PolledBus {
  readonly #config: BusConfig;
  readonly #parts: PollingParts;
  readonly #link: OpenBus<DeviceConfig>;
  readonly #devices = new Roster<PolledDevice>();
  /** New devices wait for the port, and for the last polls of those that they replace, whose answers are not theirs. */
  #vacated: Promise<unknown> | undefined;
  /** Never shrinks, because a poll under earlier settings may still be running. */
  #patience: Milliseconds = 0;

  constructor(config: BusConfig, parts: PollingParts, vacated?: Promise<unknown>) {
    this.#config = config;
    this.#parts = parts;
    this.#link = config.driver.open(config);
    this.#vacated = vacated;
  }

  get pollers(): Poller[] {
    return this.#devices.parts.map(({ poller }) => poller);
  }

  isAlive(): boolean {
    return this.pollers.every((poller) => poller.lateness() <= this.#patience);
  }

  poll({ devices }: PollingConfig): void {
    const own = devices.filter(({ bus }) => bus === this.#config.name);
    this.#patience = Math.max(this.#patience, longestPoll(this.#config, own));
    const wanted = own.map((device) => ({ name: device.name, settings: device, start: () => this.#start(device) }));
    this.#devices.update(wanted, ({ poller, instrument }) => {
      poller.stop();
      const released = poller.idle().then(() => instrument.release?.());
      this.#vacated = Promise.all([this.#vacated, released]).then(() => {});
    });
  }

  close(): Promise<void> {
    for (const poller of this.pollers) poller.stop();
    return this.#link.close();
  }

  #start(device: DeviceConfig): PolledDevice {
    const instrument = this.#link.attach(device);
    const checked = instrumentOf(device, instrument, () => this.#parts.clock.steady());
    const poller = startPoller(device, { ...checked, faults: instrument.faults }, this.#parts, this.#vacated);
    return { poller, instrument };
  }
}

/** Each bus has its own link, so none waits for another. */
export function startPolling(first: PollingConfig, parts: PollingParts): Polling {
  const buses = new Roster<PolledBus>();
  const pollers = (): Poller[] => buses.parts.flatMap((bus) => bus.pollers);
  /** A serial port stays locked until it has closed, under whatever name the next bus opens it. */
  let closed: Promise<void> | undefined;
  const close = (bus: PolledBus): void => {
    closed = Promise.all([closed, bus.close()]).then(() => {});
  };

  function reload(config: PollingConfig): Set<string> {
    const before = new Set(pollers());
    const wanted = config.buses
      .filter(({ name }) => config.devices.some(({ bus }) => bus === name))
      .map((bus) => ({ name: bus.name, settings: bus, start: () => new PolledBus(bus, parts, closed) }));
    buses.update(wanted, close);
    for (const bus of buses.parts) bus.poll(config);
    return new Set(pollers().flatMap((poller) => (before.has(poller) ? poller.health().name : [])));
  }

  reload(first);
  return {
    health: () => pollers().map((poller) => poller.health()),
    failing: () => pollers().flatMap((poller) => (poller.isFailing() ? poller.health() : [])),
    isAlive: () => buses.parts.every((bus) => bus.isAlive()),
    reload,
    async stop() {
      for (const bus of buses.parts) close(bus);
      await closed;
    },
  };
}
