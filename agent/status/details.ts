import type { Config } from '../config/config.ts';
import { diagnose } from '../polling/diagnosis.ts';
import type { Status } from './status.ts';
import { storeSpace } from './store-space.ts';

/** Adds what takes the config to know: hints, the uplinks' types and the store's room. */
export function withDetails(status: Status, { gateway, polling, uplinks }: Config): Status {
  return {
    ...status,
    devices: diagnose(status.devices, polling),
    uplinks: status.uplinks.map((uplink) => ({
      ...uplink,
      type: uplinks.find(({ name }) => name === uplink.name)?.type,
    })),
    store: { ...status.store, ...storeSpace(gateway) },
  };
}
