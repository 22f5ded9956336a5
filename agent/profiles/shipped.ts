import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { listAssets, readAsset } from '../assets.ts';

const FOLDER = 'drivers/profiles';

export function shippedNames(): string[] {
  return listAssets(FOLDER).map((file) => file.replace(/\.yaml$/, ''));
}

/** The YAML of a profile that ships with the program. */
export function readShipped(name: string): Buffer {
  const names = shippedNames();
  const wanted = name.trim().toLowerCase();
  if (names.includes(wanted)) return readAsset(`${FOLDER}/${wanted}.yaml`);
  // People leave out the maker.
  const containing = names.filter((known) => wanted.length > 2 && known.includes(wanted));
  const advice = containing.length === 1 ? `Did you mean "${containing[0]}"?` : suggest(wanted, names);
  throw new InputError(`No profile called "${name}" ships with Picket. ${advice} For your own, write ./NAME.yaml.`);
}
