import { sensorCheck } from '../sensor-check/sensor-check.ts';

export const auto: typeof sensorCheck = {
  ...sensorCheck,
  name: 'auto',
  summary: (_parameters, inputs) => [`Sensor checks on ${inputs.join(', ')}.`],
};
