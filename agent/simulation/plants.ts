import { bridgeResponder } from '../../drivers/simulator/bridge/instruments.ts';
import { BRIDGE_FAULTS, Bridge } from '../../drivers/simulator/bridge/plant.ts';
import type { Responder } from '../../drivers/simulator/modbus/responder.ts';
import { STATION_FAULTS } from '../../drivers/simulator/pump-station/faults.ts';
import { stationResponder } from '../../drivers/simulator/pump-station/instruments.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { steamResponder } from '../../drivers/simulator/steam-turbine/instruments.ts';
import { STEAM_FAULTS, SteamTurbine } from '../../drivers/simulator/steam-turbine/plant.ts';
import { windResponder } from '../../drivers/simulator/wind-turbine/instruments.ts';
import { WIND_FAULTS, WindTurbine } from '../../drivers/simulator/wind-turbine/plant.ts';

/** What lies behind a site's instruments. */
export interface Plant {
  /** The effect of each fault, by name. */
  readonly faults: Readonly<Record<string, string>>;
  start(seed: number, time: number, faults: readonly string[], now: () => number): Responder;
}

function plant<Machine extends { readonly faults: Set<string> }>(
  faults: Plant['faults'],
  build: (seed: number, time: number) => Machine,
  responderOf: (machine: Machine, now: () => number) => Responder,
): Plant {
  return {
    faults,
    start(seed, time, chosen, now) {
      const machine = build(seed, time);
      for (const fault of chosen) machine.faults.add(fault);
      return responderOf(machine, now);
    },
  };
}

/** By the name of the site. */
export const PLANTS: Readonly<Record<string, Plant>> = {
  'pump-station': plant(STATION_FAULTS, (seed, time) => new PumpStation(seed, time), stationResponder),
  bridge: plant(BRIDGE_FAULTS, (seed, time) => new Bridge(seed, time), bridgeResponder),
  'wind-turbine': plant(WIND_FAULTS, (seed, time) => new WindTurbine(seed, time, { icingsPerMonth: 0 }), windResponder),
  'steam-turbine': plant(STEAM_FAULTS, (seed, time) => new SteamTurbine(seed, time), steamResponder),
};
