import { readAsset } from './assets.ts';

const FILES: ReadonlyMap<string, string> = new Map([['picket:level', 'level.model']]);

/** The bytes of a model that comes inside the program, by a name such as `picket:level`. */
export function shippedModel(name: string): Buffer | undefined {
  const file = FILES.get(name.trim().toLowerCase());
  return file === undefined ? undefined : readAsset(`models/pretrained/${file}`);
}
