import type { Driver } from './driver.ts';
import { modbusDriver } from './modbus/driver.ts';
import { sdi12Driver } from './sdi12/driver.ts';
import { serialDriver } from './serial/driver.ts';

export const DRIVERS: readonly Driver[] = [modbusDriver, serialDriver, sdi12Driver];
