"""Modbus RTU units on a pty that answer only at their own baud rate. Prints the pty's path, then each function code.

A pty carries bytes at any rate and forgets that parity is on, but keeps the rate and "odd" for us to read.
Only "even" clears "odd" again.
"""
import json
import os
import struct
import sys
import termios
import threading
import tty

from pymodbus.utilities import computeCRC

line = json.loads(sys.argv[1])
master, slave = os.openpty()
tty.setraw(slave)
print(os.ttyname(slave), flush=True)

request = b""
while True:
    request += os.read(master, 8 - len(request))
    if len(request) < 8:
        continue
    unit_id, function, _, count = struct.unpack(">BBHH", request[:6])
    print(function, flush=True)
    if line.get("echo"):
        os.write(master, request)
    request = b""
    _, _, flags, _, _, speed, _ = termios.tcgetattr(master)
    unit = line["units"].get(str(unit_id))
    if unit is None or speed != getattr(termios, f"B{unit['baud']}"):
        continue
    if bool(flags & termios.PARODD) != unit.get("odd", False):
        continue
    body = [function | 0x80, 2] if unit.get("refuses") else [function, 2 * count] + [0] * (2 * count)
    reply = bytes([unit_id, *body])
    threading.Timer(unit.get("delay", 0), os.write, [master, reply + struct.pack(">H", computeCRC(reply))]).start()
