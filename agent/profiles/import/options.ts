import type { Table } from '../../../drivers/modbus/request.ts';
import type { ByteOrder } from '../../../drivers/modbus/value-codec.ts';

export interface ImportOptions {
  readonly out?: string;
  readonly force?: boolean;
  readonly base?: '0' | '1' | '40001' | '400001';
  readonly table?: Table;
  readonly order?: ByteOrder;
  readonly scale?: 'multiply' | 'divide';
  readonly addressColumn?: string;
}
