"""A pymodbus server that pymodbus.ts drives: one JSON command a line in, one JSON answer a line out."""
import asyncio
import json
import struct
import sys
from collections import deque

from pymodbus.datastore import ModbusServerContext
from pymodbus.framer.ascii_framer import ModbusAsciiFramer
from pymodbus.framer.rtu_framer import ModbusRtuFramer
from pymodbus.interfaces import IModbusSlaveContext
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer

FRAMERS = {"rtu": ModbusRtuFramer, "ascii": ModbusAsciiFramer}
TABLES = {1: "coil", 2: "discrete", 3: "holding", 4: "input"}
FORMATS = {"int16": "h", "uint16": "H", "int32": "i", "uint32": "I",
           "int64": "q", "uint64": "Q", "float32": "f", "float64": "d"}


def cells(item, value):
    """The bit or the registers that hold a value."""
    if item["table"] in ("coil", "discrete"):
        return [bool(value)]
    kind = item.get("type", "uint16")
    order = item.get("order", "ABCD")
    number = float(value) if kind.startswith("float") else int(value)
    packed = struct.pack(("<" if order in ("CDAB", "DCBA") else ">") + FORMATS[kind], number)
    word_order = "<" if order in ("CDAB", "BADC") else ">"
    return list(struct.unpack(f"{word_order}{len(packed) // 2}H", packed))


class Unit(IModbusSlaveContext):
    """Refuses any address that was never set, as a real device does."""

    def __init__(self):
        self.memory = {}
        self.sequences = {}

    def put(self, item, value):
        for offset, cell in enumerate(cells(item, value)):
            self.memory[item["table"], item["address"] + offset] = cell

    def set(self, item):
        values = item["values"] if "values" in item else [item["value"]]
        self.put(item, values[0])
        self.sequences[item["table"], item["address"]] = (item, deque(item.get("values", [])))

    def validate(self, fx, address, count=1):
        return all((TABLES[fx], at) in self.memory for at in range(address, address + count))

    def getValues(self, fx, address, count=1):
        keys = [(TABLES[fx], at) for at in range(address, address + count)]
        for key in keys:
            item, waiting = self.sequences.get(key, (None, None))
            if waiting:
                self.put(item, waiting.popleft())
        return [self.memory[key] for key in keys]


async def listen(context, start):
    framer = FRAMERS.get(start.get("framing"))
    if "path" in start:
        server = ModbusSerialServer(context, framer or ModbusRtuFramer, port=start["path"], baudrate=start["baud"],
                                    ignore_missing_slaves=True)
        await server.start()
        return server, 0
    server = ModbusTcpServer(context, framer, address=("127.0.0.1", start["port"]), allow_reuse_address=True,
                             ignore_missing_slaves=True)
    server.task = asyncio.create_task(server.serve_forever())
    while server.server is None or not server.server.is_serving():
        if server.task.done():
            server.task.result()
        await asyncio.sleep(0.005)
    return server, server.server.sockets[0].getsockname()[1]


async def main():
    units = {}
    context = ModbusServerContext(slaves={}, single=False)
    port = 0
    while line := await asyncio.to_thread(sys.stdin.readline):
        command = json.loads(line)
        for item in command.get("set", []):
            unit_id = item.get("unitId", 1)
            if unit_id not in units:
                context[unit_id] = units[unit_id] = Unit()
            units[unit_id].set(item)
        if "start" in command:
            _server, port = await listen(context, command["start"])
        waiting = sum(len(values) for unit in units.values() for _, values in unit.sequences.values())
        print(json.dumps({"port": port, "remaining": waiting}), flush=True)


asyncio.run(main())
