import type { KeyObject } from 'node:crypto';
import { InputError } from '../../../foundation/errors.ts';
import type { SiteReport } from '../../remote/report.ts';
import { isNewer, type Manifest, type Part } from '../../updates/manifest.ts';
import { type PackedPart, packPart, signRelease } from '../../updates/pack.ts';
import { type Release, readUnverifiedHead } from '../../updates/release-head.ts';
import type { SitePlan } from '../configs/site-plan.ts';

/** A release file on its way to a site. The office does not check its signature: each gateway does. */
export interface Parcel {
  /** As the gateway names it. */
  readonly id: string;
  readonly manifest: Manifest;
  /** `code`, `config`, `model:NAME`: the things that are versioned apart. */
  readonly slots: string[];
  readonly bytes: Buffer;
}

function slotOf({ kind, name }: Part): string {
  if (kind === 'model') return `model:${name}`;
  return kind === 'config' ? kind : 'code';
}

export function parcelOf(bytes: Buffer, name = 'The file'): Parcel {
  let release: Release;
  try {
    release = readUnverifiedHead(bytes);
  } catch {
    throw new InputError(`${name} is not a Picket release. Make one with "picket release pack".`);
  }
  const { id, manifest, size } = release;
  if (size !== bytes.length) throw new InputError(`${name} is cut short or altered. Copy it again.`);
  return { id, manifest, slots: manifest.parts.map(slotOf), bytes };
}

/** A release for each site, signed and addressed to it. */
export function configParcels(
  plans: readonly SitePlan[],
  version: string,
  key: KeyObject,
  models: readonly PackedPart[] = [],
): Map<string, Parcel> {
  return new Map(
    plans.map(({ id, text, installedConfig }) => {
      const parts = [packPart('config', Buffer.from(text)), ...models];
      return [id, parcelOf(signRelease(parts, { version, gateways: [id], installedConfig }, key))];
    }),
  );
}

/** Code that is stopped during its trial signs off under its own version, and lists it as staged. */
export const isTrying = (site: Partial<SiteReport> | undefined, version: string): boolean =>
  site?.trial === version || site?.staged?.includes(version) === true;

/** How what a site runs compares with a release: `same` or `newer` if it needs none of it. */
export function compareWith(site: Partial<SiteReport>, version: string, slots: string[]): 'same' | 'newer' | 'behind' {
  if (slots.length === 0 || isTrying(site, version)) return 'behind';
  const inUse = slots.map((slot) => {
    if (slot === 'code') return site.version;
    return slot === 'config' ? site.config : site.models?.[slot.slice('model:'.length)];
  });
  if (inUse.some((other) => !other || isNewer(version, other))) return 'behind';
  return inUse.includes(version) ? 'same' : 'newer';
}
