import { printLines } from '../cli/output.ts';
import { loadConfig } from '../config/config.ts';
import { YamlSource } from '../config/yaml-source.ts';
import { releasedFor } from '../updates/overview.ts';
import { busLoads, overloadOf } from './bus-load.ts';
import { summarise } from './summary.ts';

/** Stricter than `run`: a gateway in the field is better off polling late than not starting. */
export async function checkConfig(file: string): Promise<void> {
  const config = loadConfig(file, releasedFor(file));
  for (const warning of config.warnings) console.error(`Warning: ${warning}`);
  const loads = busLoads(config.polling);
  const overloads = loads.flatMap((load) => overloadOf(load) ?? []);
  await printLines([...(overloads.length === 0 ? [`${file} is valid.`] : []), ...summarise(config, loads)]);
  if (overloads.length === 0) return;

  const source = new YamlSource(file);
  for (const { device, message } of overloads) source.reject(['devices', device, 'every'], message);
  source.finish(undefined);
}
