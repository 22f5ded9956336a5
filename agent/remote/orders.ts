import type { Config } from '../config/config.ts';
import type { UpdateSite } from '../updates/site.ts';
import { revertToInstalled, tellSettings } from './config-orders.ts';
import type { KeyKind } from './order-keys.ts';

export interface OrderParts {
  config(): Config;
  operate(request: unknown): string;
  report(type: string, message: string): void;
  readonly updates?: { readonly site: UpdateSite };
}

export interface OrderKind {
  /** A release key may give any order. */
  readonly needs: KeyKind;
  /** Called once, after every check. `fields` are signed but not validated. A result in text is also journalled. */
  carryOut(fields: Readonly<Record<string, unknown>>, parts: OrderParts): unknown;
}

const operatorAction = (action: string): OrderKind => ({
  needs: 'operator',
  carryOut: (fields, { operate }) => operate({ ...fields, action }),
});

/** Every order that the office may sign. */
export const ORDERS: Readonly<Record<string, OrderKind>> = {
  ack: operatorAction('ack'),
  shelve: operatorAction('shelve'),
  maintenance: operatorAction('maintenance'),
  relearn: operatorAction('relearn'),
  config: { needs: 'release', carryOut: (_fields, { updates }) => tellSettings(updates?.site) },
  revert: { needs: 'release', carryOut: (fields, { updates }) => revertToInstalled(updates?.site, fields) },
};
