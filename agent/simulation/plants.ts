import { bridgeResponder } from '../../drivers/simulator/bridge/instruments.ts';
import { Bridge, type BridgeFault } from '../../drivers/simulator/bridge/plant.ts';
import type { Responder } from '../../drivers/simulator/modbus/responder.ts';
import { STATION_FAULTS, type StationFault } from '../../drivers/simulator/pump-station/faults.ts';
import { stationResponder } from '../../drivers/simulator/pump-station/instruments.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { steamResponder } from '../../drivers/simulator/steam-turbine/instruments.ts';
import { STEAM_FAULTS, type SteamFault, SteamTurbine } from '../../drivers/simulator/steam-turbine/plant.ts';
import { windResponder } from '../../drivers/simulator/wind-turbine/instruments.ts';
import { WIND_FAULTS, type WindFault, WindTurbine } from '../../drivers/simulator/wind-turbine/plant.ts';

/** What lies behind a site's instruments. */
export interface Plant {
  /** The effect of each fault, by name. */
  readonly faults: Readonly<Record<string, string>>;
  start(seed: number, time: number, faults: readonly string[], now: () => number): Responder;
}

const BRIDGE_FAULTS: Readonly<Record<BridgeFault, string>> = {
  'stiffness-loss': 'Span 2 loses 8% of its stiffness over three hours',
  'gauge-frozen': 'The gauge on span 1 repeats one strain',
};

/** By the name of the site. */
export const PLANTS: Readonly<Record<string, Plant>> = {
  'pump-station': {
    faults: STATION_FAULTS,
    start(seed, time, faults, now) {
      const station = new PumpStation(seed, time);
      for (const fault of faults) station.faults.add(fault as StationFault);
      return stationResponder(station, now);
    },
  },
  bridge: {
    faults: BRIDGE_FAULTS,
    start(seed, time, faults, now) {
      const bridge = new Bridge(seed, time);
      for (const fault of faults) bridge.faults.add(fault as BridgeFault);
      return bridgeResponder(bridge, now);
    },
  },
  'wind-turbine': {
    faults: WIND_FAULTS,
    start(seed, time, faults, now) {
      const turbine = new WindTurbine(seed, time, { icingsPerMonth: 0 });
      for (const fault of faults) turbine.faults.add(fault as WindFault);
      return windResponder(turbine, now);
    },
  },
  'steam-turbine': {
    faults: STEAM_FAULTS,
    start(seed, time, faults, now) {
      const turbine = new SteamTurbine(seed, time);
      for (const fault of faults) turbine.faults.add(fault as SteamFault);
      return steamResponder(turbine, now);
    },
  },
};
