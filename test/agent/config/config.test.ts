import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { loadConfig } from '../../../agent/config/config.ts';
import { loadGateway } from '../../../agent/config/gateway.ts';
import { summarise } from '../../../agent/config/settings.ts';
import { readYamlDocument } from '../../../agent/config/yaml-document.ts';
import { InputError } from '../../../foundation/errors.ts';
import { configFile } from '../../rigs/agent-parts.ts';

const SOUND = `gateway: { id: ps-014 }
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: 502 }
devices:
  radar:
    bus: plc
    points:
      level: { table: holding, address: 0, type: float32, unit: m }
monitors:
  high: { kind: limit, inputs: [radar.level], above: 4.2, for: 30s }
`;
const withPassword = (password) =>
  `${SOUND}uplinks:\n  office:\n    type: mqtt\n    url: mqtt://127.0.0.1\n    username: u\n    password: ${password}\n`;

function mistakesIn(text, files) {
  const file = configFile(text, files);
  try {
    loadConfig(file);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message.replaceAll(`${dirname(file)}/`, '').split('\n');
  }
  return [];
}

test('relative paths start at the file', () => {
  const file = configFile(SOUND);
  expect(loadConfig(file).gateway.dataDir).toBe(join(dirname(file), 'data'));
});

test('every mistake is reported at once, with its line and a suggestion', () => {
  const text = SOUND.replace('port: 502', 'prot: 502')
    .replace('bus: plc', 'bus: pcl\n    every: 5')
    .replace('float32', 'flaot32')
    .replace('[radar.level]', '[radar.levle]')
    .replace('above', 'abve');
  expect(mistakesIn(`${text}uplink: {}\n`)).toEqual([
    expect.stringMatching(/^picket.yaml:3: .*"prot".*Did you mean "port"\?/),
    expect.stringMatching(/^picket.yaml:6: device "radar" uses bus "pcl".*plc/),
    expect.stringMatching(/^picket.yaml:7: .*duration with its unit/),
    expect.stringMatching(/^picket.yaml:9: .*Did you mean "float32"\?/),
    expect.stringMatching(/^picket.yaml:11: .*Did you mean "radar.level"\?/),
    expect.stringMatching(/^picket.yaml:11: .*Did you mean "above"\?/),
    expect.stringMatching(/^picket.yaml:12: .*Did you mean "uplinks"\?/),
  ]);
});

test.each([
  ['a decimal comma', SOUND.replace('4.2', '4,2'), /:10: .*decimal point/],
  ['a tab', SOUND.replace('    bus', '\tbus'), /:6: .*tab/],
  ['a repeated key', `${SOUND}gateway: { id: b }\n`, /:11: .*twice/],
  ['a wildcard in the id', SOUND.replace('ps-014', '"ps/#"'), /:1: gateway.id must start with a letter/],
  ['an empty file', '', /:1: gateway is missing/],
  ['a file saved as UTF-16', Buffer.from(SOUND, 'utf16le'), /Save the file as UTF-8/],
  ['an alias of itself', 'gateway: &a { id: *a }', /nests deeper/],
  ['a missing model', `${SOUND}  shape: { model: none.model, inputs: [radar.level] }`, /:11: Cannot read none.model/],
])('%s gets a message that names the cause', (_name, text, message) => {
  expect(mistakesIn(text)).toContainEqual(expect.stringMatching(message));
});

test('ways of typing that have one meaning give the same config', () => {
  const typed = `\ufeff${SOUND}`
    .replace('502', '"502"')
    .replace('bus: ', 'bus:\u00a0')
    .replace('holding', 'Holding')
    .replace('[radar.level]', 'radar.level')
    .replace('30s', '30 sec')
    .replaceAll('\n', '\r\n');
  const { polling, monitors } = loadConfig(configFile(SOUND));
  expect(loadConfig(configFile(typed))).toMatchObject({ polling, monitors });
});

test('digits meant as text keep their leading zeros', () => {
  expect(loadConfig(configFile(SOUND.replace('ps-014', '014'))).gateway.id).toBe('014');
});

test('a secret comes from the environment or a file', () => {
  vi.stubEnv('PICKET_TEST_SECRET', 'from: env');
  expect(loadConfig(configFile(withPassword(`\${PICKET_TEST_SECRET}`))).uplinks[0].password).toBe('from: env');
  expect(loadConfig(configFile(withPassword(`\${file:pw}`), { pw: 'from file\n' })).uplinks[0].password).toBe(
    'from file',
  );
});

test('an unset secret stops the agent but not the commands that only read the store', () => {
  const text = withPassword(`\${PICKET_TEST_UNSET}`);
  expect(mistakesIn(text)).toEqual([expect.stringMatching(/:16: .*PICKET_TEST_UNSET is not set/)]);
  expect(loadGateway(configFile(text)).id).toBe('ps-014');
});

test.each(['*hunter2', '[hunter2]', '"hunter2', '@hunter2', '|hunter2', 'a: hunter2', '!hunter2', '!!hunter2'])(
  'the mistake in "password: %s" does not show the password',
  (password) => {
    const mistakes = mistakesIn(withPassword(password));
    expect(mistakes).not.toEqual([]);
    expect(mistakes.join()).not.toContain('hunter2');
  },
);

test('a damaged file is read or refused with its name, and never crashes the reader', () => {
  const edit = fc.tuple(
    fc.nat(SOUND.length),
    fc.nat(12),
    fc.constantFrom('', ':', '[', '{}', '\n', '- ', '~', '7', '"', ' '),
  );
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce((before, [at, cut, put]) => before.slice(0, at) + put + before.slice(at + cut), SOUND);
      for (const mistake of mistakesIn(text)) expect(mistake).toMatch(/^picket.yaml:/);
    }),
    { seed: 2, numRuns: 400 },
  );
});

test.each(['password hunter2', 'password=hunter2:x', 'password:hunter2', 'password: a,hunter2', 'password: a,2002'])(
  'the mistake in "{ %s }" shows no part of the password, in its message or among the settings',
  (login) => {
    const text = `${SOUND}uplinks: { office: { type: mqtt, url: "mqtt://127.0.0.1", ${login} } }\nweb: { ${login} }`;
    const mistakes = mistakesIn(text).join();
    const { settings } = summarise(readYamlDocument('picket.yaml', Buffer.from(text)), 'g');
    expect(mistakes).toMatch(/:11: uplinks.office .*:12: web /);
    expect(mistakes + Object.keys(settings)).not.toMatch(/hunter2|2002/);
  },
);

test('a "!" before a value is a mistake, and is not dropped in silence', () => {
  const gated = SOUND.replace('for: 30s', 'when: ! radar.level');
  expect(mistakesIn(gated)).toEqual([expect.stringMatching(/^picket.yaml:10: .*"!".*quotes/)]);
  expect(loadConfig(configFile(withPassword('"!a"'))).uplinks[0].password).toBe('!a');
  expect(loadConfig(configFile(withPassword('!!str 007'))).uplinks[0].password).toBe('007');
});

test("a manual's register number keeps its digits through aliases and merges", () => {
  const text = `gateway: { id: g }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices:
  first: &first { bus: plc, points: { a: &coil { register: &number 00010 } } }
  other: &other { bus: plc, points: { a: &input { register: 30008 } } }
  merged: { <<: *first, unitId: 2 }
  listed: { <<: [*other, *first] }
  aliased: { bus: plc, points: { a: { register: *number } } }
  overridden: { bus: plc, points: { a: { register: 40003, <<: *coil } } }
  nested: { <<: { <<: *other } }
`;
  const places = loadConfig(configFile(text)).polling.devices.map(({ points: [a] }) => `${a.table} ${a.address}`);
  expect(places).toEqual(['coil 9', 'input 7', 'coil 9', 'input 7', 'coil 9', 'holding 2', 'input 7']);
  expect(mistakesIn('gateway: &g { id: 7, <<: *g }')).not.toEqual([]);
});
