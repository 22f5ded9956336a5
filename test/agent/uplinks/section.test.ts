import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readUplinks } from '../../../agent/uplinks/section.ts';
import { scratchFolder } from '../../rigs/picket.ts';

function read(office) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'url.txt'), 'mqtt://ps:s3cret@broker.example:1884\n');
  writeFileSync(join(folder, 'picket.yaml'), office ? `uplinks:\n  office: ${office}\n` : 'gateway: {}\n');
  const source = new YamlSource(join(folder, 'picket.yaml'));
  const uplinks = readUplinks(source);
  source.finish();
  return uplinks;
}

test('the section is optional', () => {
  expect(read()).toEqual([]);
});

test.each([
  ['mqtt://broker.example', { host: 'broker.example', port: 1883, secure: false }],
  [' MQTTS://broker.example/ ', { port: 8883, secure: true }],
  ['tcp://[::1]:1884', { host: '::1', port: 1884 }],
  ['mqtt://ps:a%2Fb@broker.example', { username: 'ps', password: 'a/b' }],
  [`\${file:url.txt}`, { port: 1884, password: 's3cret' }],
])('the url %s is understood', (url, expected) => {
  expect(read(`{ type: MQTT, url: "${url}" }`)).toMatchObject([{ name: 'office', type: 'mqtt', ...expected }]);
});

test('a login under its own keys wins over the one in the url, exactly as typed', () => {
  const [uplink] = read('{ type: mqtt, url: "mqtt://a:b@host", username: ps, password: 00123 }');
  expect(uplink).toMatchObject({ username: 'ps', password: '00123' });
});

test.each(['http://ps:s3cret@host', 'mqtt://ps:12/s3cret@host', 'mqtt://ps:s3cret%@host', 'ps:s3cret@host:1883'])(
  'the url %s is refused without being shown',
  (url) => {
    const attempt = () => read(`{ type: mqtt, url: "${url}" }`);
    expect(attempt).toThrow(/picket.yaml:2: .*mqtt:\/\/host:1883/);
    expect(attempt).not.toThrow(/s3cret/);
  },
);

test('a misspelt type gets a suggestion', () => {
  expect(() => read('{ type: mqqt, url: "mqtt://host" }')).toThrow('Did you mean "mqtt"?');
});

test('Sparkplug ids that look like numbers are kept as typed', () => {
  const [uplink] = read('{ type: sparkplug, url: "mqtt://host", group: 1.10, node: 007, primaryHost: 1e3 }');
  expect(uplink).toMatchObject({ group: '1.10', node: '007', primaryHost: '1e3' });
});

test("an email address in a webhook's query is not taken for a login", () => {
  const url = 'https://host:1880/alarm?to=ops@example.com';
  expect(read(`{ type: webhook, url: "${url}" }`)[0].url.href).toBe(url);
  expect(() => read('{ type: webhook, url: "https://ps:12/s3cret@host" }')).toThrow('Authorization');
});
