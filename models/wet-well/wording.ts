import { formatQuantity } from '../../foundation/quantity.ts';
import { LITRES, type Station } from './station.ts';

export const sayLevel = ({ unit }: Station, level: number): string => formatQuantity(level / unit.metres, unit.name, 3);
export const sayFlow = (flow: number): string => formatQuantity(flow * LITRES, 'L/s', 3);
export const sayShare = (share: number): string => `${Math.round(100 * share)}%`;
