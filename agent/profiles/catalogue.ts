import { alignColumns } from '../cli/output.ts';
import { readYamlDocument } from '../config/yaml-document.ts';
import { YamlSource } from '../config/yaml-source.ts';
import { readProfile } from './profile.ts';
import { readShipped, shippedNames } from './shipped.ts';

/** A table of the shipped profiles, for `picket profile list`. */
export function catalogueLines(): string[] {
  const rows = shippedNames().map((name) => {
    const source = new YamlSource(readYamlDocument(name, readShipped(name)));
    const { title = '', buses = [], status = '' } = source.finish(readProfile(source));
    return [name, title, buses[0] ?? '', status];
  });
  return alignColumns([['Profile', 'Instrument', 'Usual bus', 'Status'], ...rows]);
}
