import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import { splitList } from '../../foundation/typed-list.ts';
import type { BrokerOptions } from '../cli/commands/fleet/broker-options.ts';
import { counted } from '../cli/output.ts';
import { printable } from '../log.ts';
import { parseAction } from '../operators/action.ts';
import { readPrivateKey } from '../updates/keys.ts';
import { checkGatewayId } from './office/ask.ts';
import { withOffice } from './office/office.ts';
import { checkReach, readStatuses } from './office/reach.ts';
import { askSigned } from './office/signed.ts';
import { matchesSites } from './office/site-patterns.ts';

const SITES_AT_ONCE = 32;

/** A pattern stands for the sites that the broker knows, offline ones too, so that none is missed in silence. */
function gatewaysOf(known: readonly string[], names: readonly string[]): string[] {
  const gateways = names.flatMap((name) => {
    const matches = name.includes('*') ? known.filter((id) => matchesSites([name], id)) : [name];
    if (matches.length === 0) throw new InputError(`No site matches "${name}". "picket fleet status" lists them.`);
    return matches;
  });
  return [...new Set(gateways)];
}

/** Sends one operator's action to each of `sites`, and prints a line for each. */
export async function actOn(
  broker: BrokerOptions,
  sites: string,
  keyFile: string,
  action: string,
  fields: Record<string, unknown>,
): Promise<void> {
  const names = splitList(sites);
  if (names.length === 0) throw new InputError('Name at least one gateway.');
  names.forEach(checkGatewayId);
  parseAction({ ...fields, action });
  const key = readPrivateKey(keyFile);

  await withOffice(broker, async (office) => {
    const statuses = await readStatuses(office);
    const gateways = gatewaysOf([...statuses.keys()].sort(), names);
    const waiting = gateways.values();
    const failed: string[] = [];
    const work = async (): Promise<void> => {
      for (const gateway of waiting) {
        try {
          checkReach(statuses, gateway);
          console.log(printable(`${gateway}: ${await askSigned(office, gateway, key, action, fields)}`));
        } catch (error) {
          if (gateways.length === 1) throw error;
          failed.push(gateway);
          console.error(printable(`${gateway}: ${messageOf(error)}`));
        }
      }
    };
    await Promise.all(Array.from({ length: SITES_AT_ONCE }, work));
    if (failed.length === 0) return;
    const share = `${failed.length} of ${counted(gateways.length, 'site')}`;
    throw new OperationError(printable(`Not confirmed at ${share}: ${failed.sort().join(',')}`));
  });
}
