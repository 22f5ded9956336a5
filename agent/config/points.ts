import type { DerivedConfig } from '../derived/derived.ts';
import { readDerived } from '../derived/section.ts';
import { PointCatalog } from '../polling/point-catalog.ts';
import { type PollingConfig, readPolling } from '../polling/section.ts';
import { readWells, type WellConfig } from '../wet-well/section.ts';
import type { ConfigSource } from './source.ts';

export interface PointSources {
  readonly polling: PollingConfig;
  readonly derived: DerivedConfig;
  readonly wells: readonly WellConfig[];
  readonly catalog: PointCatalog;
}

/** The sections that define points. */
export function readPoints(source: ConfigSource): PointSources {
  const polling = readPolling(source);
  const catalog = new PointCatalog();
  catalog.declare(polling.pointNames);
  for (const device of polling.devices) catalog.add(device);
  const { devices, wells } = readWells(source, catalog);
  return { polling, derived: { feeds: readDerived(source, catalog, devices), catalog }, wells, catalog };
}
