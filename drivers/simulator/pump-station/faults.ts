/** The effect of each fault, by name. */
export const STATION_FAULTS = {
  'pump1-blocked': 'Pump 1 runs, draws more current and moves little water',
  'pump1-worn': 'Pump 1 loses 15% of its capacity',
  'pump1-airlocked': 'Pump 1 runs, draws less current and moves no water',
  'pump1-tripped': 'Pump 1 trips, and pump 2 takes over',
  'short-cycling': 'The pumps stop after a fifth of the usual draw-down',
  backflow: 'A check valve leaks, and the main drains back after each stop',
  'float-stuck-low': 'The float switch never closes',
  'float-stuck-high': 'The float switch never opens',
  'radar-dropout': 'The radar reports 0 m',
  'radar-no-echo': 'The radar reports NaN',
  'radar-frozen': 'The radar repeats one level',
  'radar-spike': 'The radar reports a false echo for one minute in every 30',
  'radar-step': 'The radar reads too high by 1.5 times the pumping band',
  'radar-runaway': 'The radar drifts up by 0.3 m an hour',
  storm: 'Rain, from now on, that needs both pumps',
  flood: 'Rain, from now on, that overflows the well',
} as const;

export type StationFault = keyof typeof STATION_FAULTS;
