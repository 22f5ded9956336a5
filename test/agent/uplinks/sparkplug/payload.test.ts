import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asksForRebirth, DataType, Payload, REBIRTH } from '../../../../agent/uplinks/sparkplug/payload.ts';
import { decode, tahu } from './host.ts';

test("Eclipse Tahu's decoder reads back every value, time and property exactly", () => {
  const typed = (type, value) => fc.record({ type: fc.constant(type), value: fc.option(value) });
  const metric = fc.tuple(
    fc.oneof(
      typed('Double', fc.double({ noNaN: true })),
      typed('Int64', fc.maxSafeNat()),
      typed('Int32', fc.integer()),
      typed('Boolean', fc.boolean()),
      typed('String', fc.string({ unit: 'grapheme' })),
    ),
    fc.record({ name: fc.string({ unit: 'grapheme' }), time: fc.maxSafeNat(), historical: fc.boolean() }),
  );
  const properties = { Quality: 500, engUnit: '°C', readOnly: true };
  fc.assert(
    fc.property(fc.array(metric), fc.maxSafeNat(), fc.nat(255), (pairs, time, seq) => {
      const metrics = pairs.map(([value, facts]) => ({ ...value, ...facts }));
      const payload = new Payload(metrics.map((each) => ({ ...each, type: DataType[each.type], properties })));
      const expected = metrics.map((each) => ({ ...each, ...properties }));
      expect(decode(payload.finish({ time, seq }))).toEqual({ time, seq, metrics: expected });
    }),
    { seed: 4 },
  );
});

test('only a true Node Control/Rebirth asks for a rebirth', () => {
  const command = (name, value) => {
    const metrics = [
      { name: 'other', type: 'Double', value: 1.5 },
      { name, type: 'Boolean', value, timestamp: Date.now() },
    ];
    return Buffer.from(tahu.encodePayload({ timestamp: Date.now(), metrics }));
  };
  expect(asksForRebirth(command(REBIRTH, true))).toBe(true);
  expect(asksForRebirth(command(REBIRTH, false))).toBe(false);
  expect(asksForRebirth(command('Node Control/Reboot', true))).toBe(false);
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => !asksForRebirth(Buffer.from(bytes))),
    { seed: 4, numRuns: 2000 },
  );
});
