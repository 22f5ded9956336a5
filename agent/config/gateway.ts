import { z } from 'zod';
import { limitKeys } from '../store/readings/retention.ts';
import { NAME, NAME_RULE } from './name.ts';
import type { ConfigSource } from './source.ts';
import { YamlSource } from './yaml-source.ts';

export const gatewaySchema = z.strictObject({
  id: z.string().regex(NAME, NAME_RULE).describe("This gateway's name in events and topics. Unique in a fleet."),
  dataDir: z.string().min(1).default('data').describe('The folder that holds the database. Created when absent.'),
  ...limitKeys,
});

export type GatewayConfig = z.infer<typeof gatewaySchema>;

export function readGateway(source: ConfigSource): GatewayConfig | undefined {
  const gateway = source.read(['gateway'], gatewaySchema);
  return gateway && { ...gateway, dataDir: source.locate(gateway.dataDir) };
}

/** For commands that only need the data folder: a mistake or an unset secret elsewhere must not lock users out. */
export function loadGateway(file: string): GatewayConfig {
  const source = new YamlSource(file);
  return source.finish(readGateway(source));
}
