import { dataLength, EXCEPTION_FLAG, holdsBits, mostPerRead, type Table } from '../request.ts';

/** A server's memory. It can only be read. */
export interface Unit {
  /** The register or bit at an address, or undefined where the server has none. */
  read(table: Table, address: number): number | undefined;
}

const TABLE_OF_FUNCTION: Readonly<Record<number, Table>> = { 1: 'coil', 2: 'discrete', 3: 'holding', 4: 'input' };
export const READ_REQUEST_LENGTH = 5;

const ILLEGAL_FUNCTION = 1;
export const ILLEGAL_ADDRESS = 2;
export const ILLEGAL_VALUE = 3;

/** Checks the function, then the count, then the addresses: the order of the specification. */
export function answer(unit: Unit, request: Buffer): Buffer {
  const functionCode = request[0];
  const exception = (code: number): Buffer => Buffer.of(functionCode | EXCEPTION_FLAG, code);
  const table = TABLE_OF_FUNCTION[functionCode];
  if (!table) return exception(ILLEGAL_FUNCTION);
  if (request.length !== READ_REQUEST_LENGTH) return exception(ILLEGAL_VALUE);
  const address = request.readUInt16BE(1);
  const count = request.readUInt16BE(3);
  if (count < 1 || count > mostPerRead(table)) return exception(ILLEGAL_VALUE);

  const data = Buffer.alloc(dataLength({ table, address, count }));
  for (let index = 0; index < count; index++) {
    const value = unit.read(table, address + index);
    if (value === undefined) return exception(ILLEGAL_ADDRESS);
    if (!holdsBits(table)) data.writeUInt16BE(value, 2 * index);
    else if (value) data[index >> 3] |= 1 << (index & 7);
  }
  return Buffer.concat([Buffer.of(functionCode, data.length), data]);
}
