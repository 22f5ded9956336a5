// The releases that wait in the broker for sites that are away.
import { OperationError } from '../../../foundation/errors.ts';
import { NAME } from '../../config/name.ts';
import { printable } from '../../log.ts';
import { REFUSED, REVERTED } from '../../updates/refusal.ts';
import { versionOf } from '../../updates/release-head.ts';
import { decodePointer } from '../../updates/transport/pointer.ts';
import { listed } from '../configs/wording.ts';
import type { Office } from '../office/office.ts';
import { gatewayOf, type Site } from '../office/sites.ts';

/** The versions that the pointers name, by site. `gateway` may be `+`. */
export async function readPointers(office: Office, gateway: string): Promise<Map<string, string[]>> {
  const pointers = new Map<string, string[]>();
  const onPointer = (payload: Buffer, topic: string): void => {
    const versions = decodePointer(payload)?.map(({ release }) => versionOf(release));
    // The id may go into a command for the user to paste.
    if (versions && NAME.test(gatewayOf(topic))) pointers.set(gatewayOf(topic), versions);
  };
  await office.subscribe(`picket/${gateway}/commands`, onPointer).catch((error) => {
    // A login that may read only statuses still gets the rest.
    if (!(error instanceof OperationError)) throw error;
    console.error(printable(`Waiting releases are not shown. ${error.message}`));
  });
  return pointers;
}

/** A pointer outlasts its use, so the versions that the site has met are left out. */
export function unmet(site: Partial<Site> = {}, versions: readonly string[] = []): string[] {
  const { version, config, trial, models = {}, staged = [], failed = {} } = site;
  const met = [version, config, trial, ...Object.values(models), ...staged, ...Object.keys(failed)];
  return versions.filter((waiting) => !met.includes(waiting));
}

/** No push was running to halt on these, so it tells of each for as long as a pointer names its release. */
export async function lateRollbacks(office: Office, sites: ReadonlyMap<string, Site>): Promise<string[]> {
  const rollbacks = [...sites.values()].flatMap(({ gateway, failed = {} }) =>
    Object.entries(failed)
      .filter(([, reason]) => !reason.startsWith(REFUSED) && reason !== REVERTED)
      .map(([version, reason]) => ({ gateway, version, reason })),
  );
  const pointers = rollbacks.length > 0 ? [...(await readPointers(office, '+'))] : [];
  return [...Map.groupBy(rollbacks, ({ version }) => version)].flatMap(([version, failures]) => {
    const pointed = pointers.filter(([, versions]) => versions.includes(version)).map(([id]) => id);
    if (pointed.length === 0) return [];
    const due = pointed.filter((id) => unmet(sites.get(id), [version]).length > 0).sort();
    const where = failures.map(({ gateway }) => gateway);
    const lines = ['', `Release ${version} was rolled back at ${listed(where, 5)}: ${failures[0].reason}.`];
    if (due.length > 0)
      lines.push(`It still waits for other sites. To withdraw it: picket fleet push --cancel --sites ${due}`);
    return lines.map(printable);
  });
}
