import type { Responder } from '../../drivers/simulator/modbus/responder.ts';
import { stationResponder } from '../../drivers/simulator/pump-station/instruments.ts';
import { PumpStation, type StationFault } from '../../drivers/simulator/pump-station/plant.ts';
import type { Site } from '../demo/site.ts';

/** What lies behind a site's instruments. */
export interface Plant {
  /** The effect of each fault, by name. */
  readonly faults: Readonly<Record<string, string>>;
  start(seed: number, faults: readonly string[], now: () => number): Responder;
}

const STATION_FAULTS: Readonly<Record<StationFault, string>> = {
  'pump1-blocked': 'Pump 1 runs, draws more current and moves little water',
  'pump1-tripped': 'Pump 1 trips, and pump 2 takes over',
  'radar-frozen': 'The radar repeats one level',
  'radar-no-echo': 'The radar reports NaN',
};

/** A site that is not named here runs as in the demo, with the demo's seed and its one fault. */
export function plantOf(name: string, site: Site): Plant {
  if (name === 'pump-station') {
    return {
      faults: STATION_FAULTS,
      start(seed, faults, now) {
        const station = new PumpStation(seed, site.start);
        for (const fault of faults) station.faults.add(fault as StationFault);
        return stationResponder(station, now);
      },
    };
  }
  return {
    faults: { breakdown: 'The fault that the demo causes' },
    start(_seed, faults, now) {
      const simulation = site.simulate(now);
      if (faults.length > 0) simulation.breakDown();
      return simulation.respond;
    },
  };
}
