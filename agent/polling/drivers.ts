import type { Driver } from './driver.ts';
import { modbusDriver } from './modbus/driver.ts';

export const DRIVERS: readonly Driver[] = [modbusDriver];
