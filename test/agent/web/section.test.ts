import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readWeb } from '../../../agent/web/section.ts';
import { scratchFolder } from '../../rigs/picket.ts';

function read(web) {
  const file = join(scratchFolder(), 'picket.yaml');
  writeFileSync(file, `gateway: {}\nweb: ${web}\n`);
  const source = new YamlSource(file);
  const config = source.finish(readWeb(source));
  return config && `${config.host} ${config.port}${source.warnings.length > 0 ? ' warned' : ''}`;
}

test.each([
  ['', '127.0.0.1 8710'],
  ['true', '127.0.0.1 8710'],
  ['false', undefined],
  ['off', undefined],
  ['{ listen: 9000 }', '127.0.0.1 9000'],
  ['{ listen: "LocalHost:9000" }', '127.0.0.1 9000'],
  ['{ listen: "[::1]:9000" }', '::1 9000'],
  ['{ listen: ":9000" }', '127.0.0.1 9000 warned'],
  ['{ listen: "[::]:9000" }', '127.0.0.1 9000 warned'],
  ['{ listen: "127.0.0.1.example:9000" }', '127.0.0.1 9000 warned'],
  ['{ listen: "anything at all" }', '127.0.0.1 8710 warned'],
  ['{ listen: "0.0.0.0:99999" }', '127.0.0.1 8710 warned'],
  ['{ listen: "0.0.0.0:9000", password: 12345678 }', '0.0.0.0 9000'],
])('web: %s listens on %s', (web, address) => expect(read(web)).toBe(address));

test.each([
  ['{ password: short }', /web.password/],
  ['{ pasword: long-enough }', /Did you mean "password"/],
  ['{ hosts: ["http://pump7"] }', /bare name/],
  ['{ cert: picket.yaml }', /both/],
  ['{ cert: picket.yaml, key: picket.yaml }', /PEM/],
])('web: %s is refused with its cause', (web, cause) => expect(() => read(web)).toThrow(cause));
