import { VERSION } from '../version.ts';
import { handover } from './handover.ts';
import { isNewer, type Part, RUNTIME } from './manifest.ts';
import type { Release } from './release-head.ts';

export interface Supply {
  readonly release: Release;
  readonly part: Part;
}

/** Which release supplies each thing. Code, configuration and each model move on apart. */
export interface Selection {
  binary?: Supply;
  bundle?: Supply;
  config?: Supply;
  readonly models: Map<string, Supply>;
}

export function installed(): { version: string; runtime: string } {
  return handover()?.installed ?? { version: VERSION, runtime: RUNTIME };
}

/** `releases` are oldest first. Code that a newer installed package has overtaken is left out. */
export function select(releases: readonly Release[]): Selection {
  const selection: Selection = { models: new Map() };
  for (const release of releases) {
    const { version, runtime, parts } = release.manifest;
    const isCodeNewer = isNewer(version, installed().version);
    for (const part of parts) {
      const supply = { release, part };
      if (part.kind === 'model') selection.models.set(part.name, supply);
      else if (part.kind === 'config') selection.config = supply;
      else if (part.kind === 'binary' && isCodeNewer) Object.assign(selection, { binary: supply, bundle: undefined });
      else if (isCodeNewer && runtime === runtimeOf(selection)) selection.bundle = supply;
    }
  }
  return selection;
}

export function suppliesOf({ binary, bundle, config, models }: Selection): Supply[] {
  return [binary, bundle, config, ...models.values()].filter((supply) => supply !== undefined);
}

export const runtimeOf = ({ binary }: Selection): string => binary?.release.manifest.runtime ?? installed().runtime;

export const codeVersionOf = ({ binary, bundle }: Selection): string =>
  (bundle ?? binary)?.release.manifest.version ?? installed().version;

/** The version that a part of this kind and name must be newer than, if any. */
export function versionInUse(selection: Selection, { kind, name }: Part): string | undefined {
  if (kind === 'binary' || kind === 'bundle') return codeVersionOf(selection);
  return (kind === 'config' ? selection.config : selection.models.get(name))?.release.manifest.version;
}
