import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../foundation/errors.ts';
import { decodeModel, encodeModel, MOST_MODEL_BYTES } from '../../models/model-file.ts';
import { healthy, trained } from './signals.ts';

const model = trained('sensor-check', [healthy(200)]);
const bytes = encodeModel(model);

function fileOf(contents, version = 1) {
  const body = JSON.stringify(contents);
  return Buffer.from(`picket-model ${version} ${createHash('sha256').update(body).digest('hex')}\n${body}`);
}

test.each([
  ['is not a Picket model file', Buffer.from('time,level\n')],
  ['is not a Picket model file', Buffer.alloc(0)],
  ['is damaged: its checksum', bytes.subarray(0, -10)],
  ['is damaged: "0.resolution"', fileOf({ ...model, parameters: [{ ...model.parameters[0], resolution: 0 }] })],
  ['is damaged', fileOf({ ...model, inputs: ['a', 'b'] })],
  ['was made by a newer Picket: its format is 2', fileOf(model, 2)],
  ['was made by a newer Picket: this one has no detector kind', fileOf({ ...model, kind: 'oracle' })],
  ['is larger than', Buffer.concat([bytes], MOST_MODEL_BYTES + 1)],
])('a file that %s is refused as such', (reason, file) => {
  expect(() => decodeModel(file, 'well.model')).toThrow(`well.model ${reason}`);
});

test('any changed byte is noticed', () => {
  const property = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (position, flip) => {
    const changed = Uint8Array.from(bytes);
    changed[position] ^= flip;
    expect(() => decodeModel(changed, 'well.model')).toThrow(InputError);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
