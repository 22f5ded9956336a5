import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readPolling } from '../../../agent/polling/section.ts';
import { scratchFolder } from '../../rigs/picket.ts';

/** Reads `buses` and `devices` through a real file. `mistakes` is empty when there are none. */
export function readYaml(contents: string | object) {
  const file = join(scratchFolder(), 'picket.yaml');
  writeFileSync(file, typeof contents === 'string' ? contents : stringify(contents));
  const source = new YamlSource(file);
  const config = readPolling(source);
  try {
    source.finish();
    return { config, mistakes: '' };
  } catch (error) {
    return { config, mistakes: (error as Error).message };
  }
}
