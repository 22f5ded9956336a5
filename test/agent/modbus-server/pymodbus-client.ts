import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The value of a Python expression, in which `c` is a connected pymodbus client. */
export async function askPymodbus(port: number, expression: string) {
  const script = `
import json
from pymodbus.client import ModbusTcpClient
c = ModbusTcpClient('127.0.0.1', port=${port}, timeout=20)
c.connect()
print(json.dumps(${expression}))`;
  return JSON.parse((await promisify(execFile)('/usr/bin/python3', ['-c', script])).stdout);
}
