import { InputError, OperationError } from '../../../foundation/errors.ts';
import { parseObject } from '../../remote/requests.ts';
import type { Office } from './office.ts';
import { unknownSite } from './site-patterns.ts';
import { gatewayOf } from './sites.ts';

type Statuses = ReadonlyMap<string, Record<string, unknown>>;

/** The retained statuses, read once: a long transfer must not have the fleet's traffic echoed to it. */
export async function readStatuses(office: Office): Promise<Statuses> {
  const statuses = new Map<string, Record<string, unknown>>();
  const keep = (payload: Buffer, topic: string): void => {
    const status = parseObject(payload);
    if (typeof status?.online === 'boolean') statuses.set(gatewayOf(topic), status);
  };
  try {
    (await office.subscribe('picket/+/status', keep))();
  } catch (error) {
    // A login may be allowed to ask sites, and not to list them. Part of a list proves nothing.
    if (!(error instanceof OperationError) || !office.isConnected) throw error;
    statuses.clear();
  }
  if (statuses.size === 0)
    console.error("The broker shows this login no site's status, so it cannot say who is online.");
  return statuses;
}

/** Throws the reason why `gateway` will not answer a request, where the statuses give one. */
export function checkReach(statuses: Statuses, gateway: string): void {
  if (statuses.size === 0) return;
  const status = statuses.get(gateway);
  if (!status) throw new InputError(unknownSite(statuses, gateway));
  if (!status.online) throw new OperationError(`Gateway "${gateway}" is offline. Try again when it is back.`);
  if (!status.heartbeat)
    throw new OperationError(`Gateway "${gateway}" runs a version that takes no requests. Send it a newer release.`);
}
