import { expect, test } from 'vitest';
import { fastClock } from '../../agent/clock.ts';
import { until } from '../rigs/picket.ts';

test('calls that are due together come in order and never early, and cancelling one leaves the others', async () => {
  const clock = fastClock(0, 1);
  const calls = [];
  const note = (name) => () => calls.push(clock.steady() >= 20 ? name : 'early');
  clock.at(20, note('cancelled alone'))();
  const twice = note('twice');
  clock.at(20, twice);
  clock.at(20, () => cancelLast());
  clock.at(20, twice);
  clock.at(20, note('cancelled'))();
  clock.at(20, () => clock.at(20, note('again')));
  const cancelLast = clock.at(20, note('cancelled by another'));
  await until(() => calls.includes('again'));
  expect(calls).toEqual(['twice', 'twice', 'again']);
});
