import { DEMO_STATION } from '../../../drivers/simulator/pump-station/design.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { HOUR } from '../../../foundation/duration.ts';
import { Well } from '../../../models/wet-well/well.ts';

/** A simulated station with a well watching it. */
export function site(design = DEMO_STATION, seed = 1) {
  const plant = new PumpStation(seed, 0, design);
  const standing = new Set<string>();
  const events: { name: string; time: number; message: string }[] = [];
  const state = { time: 0, isInMaintenance: false };
  const isVariableSpeed = design.drive === 'variable';
  const well = new Well(
    {
      areas: [[0, design.area]],
      overflow: design.overflowLevel,
      floatAt: design.floatLevel,
      pumps: ['p1', 'p2'],
      isVariableSpeed,
      areTwins: true,
      capacityLoss: 0.1,
      mostStarts: 15,
      warning: HOUR,
      every: 5000,
      unit: { name: 'm', metres: 1 },
    },
    {
      stands: (name) => standing.has(name),
      raise(name, message) {
        if (!standing.has(name)) events.push({ name, time: state.time, message });
        standing.add(name);
      },
      clear: (name) => standing.delete(name),
      record: (name, time, message) => events.push({ name, time, message }),
      isInMaintenance: () => state.isInMaintenance,
    },
  );
  function run(hours: number) {
    const first = events.length;
    for (const end = state.time + hours * HOUR; state.time < end; state.time += 5000) {
      plant.advanceTo(state.time);
      const speeds = isVariableSpeed ? plant.pumps.map(({ speed }) => speed) : [];
      const row = [
        plant.radarLevel,
        ...plant.pumps.map(({ running }) => Number(running)),
        ...speeds,
        Number(plant.floatHigh),
      ];
      for (const [input, value] of row.entries()) well.see(state.time, input, value);
    }
    return events.slice(first).map(({ name }) => name);
  }
  return { plant, well, standing, events, state, run };
}
