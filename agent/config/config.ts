import { type MonitorConfig, readMonitors } from '../monitors/section.ts';
import { type PollingConfig, readPolling } from '../polling/section.ts';
import { readUplinks, type UplinkConfig } from '../uplinks/section.ts';
import { type GatewayConfig, readGateway } from './gateway.ts';
import { wordUnknownKey } from './issue-wording.ts';
import type { ConfigSource } from './source.ts';
import { YamlSource } from './yaml-source.ts';

export interface Config {
  readonly gateway: GatewayConfig;
  readonly polling: PollingConfig;
  readonly monitors: readonly MonitorConfig[];
  readonly uplinks: readonly UplinkConfig[];
  readonly warnings: readonly string[];
}

const SECTIONS = ['gateway', 'buses', 'devices', 'monitors', 'uplinks', 'web'];

function checkSections(source: ConfigSource): void {
  const root = source.peek([]);
  for (const key of typeof root === 'object' ? Object.keys(root ?? {}) : []) {
    if (!SECTIONS.includes(key)) source.reject([key], `The file ${wordUnknownKey(key, SECTIONS)}`);
  }
  if (source.peek(['web'])) source.reject(['web'], 'This version serves no web page. Write "web: false" or remove it.');
}

/** Reads and checks the whole file. Throws one InputError that lists every mistake. */
export function loadConfig(file: string): Config {
  const source = new YamlSource(file);
  checkSections(source);
  const gateway = readGateway(source);
  const polling = readPolling(source);
  const monitors = readMonitors(source, polling);
  const uplinks = readUplinks(source);
  return source.finish(gateway && { gateway, polling, monitors, uplinks, warnings: source.warnings });
}
