import { type ModbusServerConfig, readModbusServer } from '../modbus-server/section.ts';
import { type MonitorConfig, readMonitors } from '../monitors/section.ts';
import { type Handover, handover } from '../updates/handover.ts';
import { loadUpdateSite, readUpdateSite, type UpdateSite } from '../updates/site.ts';
import { readUplinks, type UplinkConfig } from '../uplinks/section.ts';
import { readWeb, type WebConfig } from '../web/section.ts';
import { type GatewayConfig, loadGateway, readGateway } from './gateway.ts';
import { wordUnknownKey } from './issue-wording.ts';
import { type PointSources, readPoints } from './points.ts';
import { ReleasedSource } from './released-source.ts';
import type { ConfigSource } from './source.ts';
import { YamlSource } from './yaml-source.ts';

export interface Config extends PointSources {
  readonly gateway: GatewayConfig;
  readonly monitors: readonly MonitorConfig[];
  readonly uplinks: readonly UplinkConfig[];
  readonly modbusServer?: ModbusServerConfig;
  readonly web?: WebConfig;
  /** Only to tell whether a reload would change it. */
  readonly updates?: Pick<UpdateSite, 'trial' | 'operatorKeys'> &
    UpdateSite['fetching'] & { readonly trustedKeys: UpdateSite['keys'] };
  readonly warnings: readonly string[];
}

const SECTIONS = ['gateway', 'buses', 'devices', 'derived', 'monitors', 'uplinks', 'modbusServer', 'updates', 'web'];

function checkSections(source: ConfigSource): void {
  const root = source.peek([]);
  for (const key of typeof root === 'object' ? Object.keys(root ?? {}) : []) {
    if (!SECTIONS.includes(key)) source.reject([key], `The file ${wordUnknownKey(key, SECTIONS)}`);
  }
}

/** Reads every section. The result is whole only if the source has recorded no mistake. */
export function readConfig(source: YamlSource, readSite = readUpdateSite): Config | undefined {
  checkSections(source);
  const gateway = readGateway(source);
  const site = readSite(source);
  const updates = site && {
    trustedKeys: site.keys,
    operatorKeys: site.operatorKeys,
    trial: site.trial,
    ...site.fetching,
  };
  const points = readPoints(source);
  const monitors = readMonitors(source, points.catalog);
  const uplinks = readUplinks(source);
  const names = { monitors: source.names(['monitors']), devices: source.names(['devices']), catalog: points.catalog };
  const modbusServer = readModbusServer(source, names);
  const web = readWeb(source);
  return gateway && { gateway, ...points, monitors, uplinks, modbusServer, web, updates, warnings: source.warnings };
}

/** Reads and checks the whole file. Throws one InputError that lists every mistake. */
export function loadConfig(
  file: string,
  released: Pick<Handover, 'config' | 'models' | 'trial'> | undefined = handover(),
): Config {
  const source = released ? new ReleasedSource(file, released) : new YamlSource(file);
  if (!released?.config) return source.finish(readConfig(source));
  // A release can neither move the data folder nor change who the gateway is and whom it trusts.
  const { id, dataDir } = loadGateway(file);
  const config = source.finish(readConfig(source, () => loadUpdateSite(file)));
  // Nor can one that may yet be rolled back drop readings by a limit of its own.
  const limits = released.trial ? { maxSize: Infinity, minFree: undefined } : undefined;
  return { ...config, gateway: { ...config.gateway, id, dataDir, ...limits } };
}
