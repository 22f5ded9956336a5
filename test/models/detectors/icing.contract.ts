import { MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';

/** Wind, power and temperature every ten minutes. Ice halves the power in the rows from 300 to 340. */
function turbine(rows, seed, temperature, isIced = false) {
  const random = seededRandom(seed);
  const wind = Float64Array.from({ length: rows }, (_, row) => 8 + 2.5 * Math.sin(row / 23) + 0.3 * random.normal());
  const share = (row) => (isIced && row >= 300 && row < 340 ? 0.5 : 1);
  const power = wind.map(
    (speed, row) => share(row) * 1.5 * speed ** 3 * (288 / (273 + temperature)) * (1 + 0.02 * random.normal()),
  );
  return [wind, power, wind.map(() => temperature + 0.5 * random.normal())];
}

const values = turbine(3000, 1, 10);
const times = values[0].map((_, row) => row * 10 * MINUTE);

export const runs = [{ table: { columns: ['wind_speed', 'power', 'temperature'], times, values } }];
export const well = turbine(600, 2, -4);
export const faulty = turbine(600, 2, -4, true);
