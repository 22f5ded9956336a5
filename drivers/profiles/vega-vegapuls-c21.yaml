title: VEGA VEGAPULS C 21, radar level
source:
  - VEGAPULS C 21 manual 58343-EN-200806, https://www.easymanua.ls/vega/vegapuls-c-21/manual?p=49
  - VEGAPULS 63 manual 41364-EN-130228, for the use of function 4
status: untested on hardware
notes:
  - Unconfirmed are the address base, taken as the number on the wire, and the byte order of distance and the two
    signal figures, taken as ABCD. Compare level and distance with a tape measure.
  - What the primary value means is set in the sensor. Set it to filling height, in metres.
buses: [modbus-rtu, modbus-ascii, modbus-rtu-over-tcp, modbus-tcp]
line: { baud: 9600, parity: none, stopBits: 1 }
device:
  unitId: 246
  points:
    # The block at 100 is always CDAB. The one at 1300 is avoided, because a setting changes its byte order.
    level:
      table: input
      address: 106
      type: float32
      order: CDAB
      unit: m
      validIf:
        - { point: status, bit: 0, is: 0 } # The sensor flags the primary value.
        - { point: levelUnit, is: m } # A level in feet must not be stored as metres.
    distance:
      table: input
      address: 2303
      type: float32
      unit: m
      validIf: { point: condition, mask: 3, is: 0 } # Neither a failure nor a function check.
    # One register on this model and two on its sister. In CDAB, the low bits are in the first either way.
    status: { table: input, address: 100 }
    levelUnit: { table: input, address: 104, states: { 44: ft, 45: m, 47: in, 48: cm, 49: mm } }
    echoAmplitude: { table: input, address: 2305, type: float32, unit: dB }
    condition:
      table: input
      address: 2307
      states: { 0: ok, 1: failure, 2: function check, 4: maintenance needed, 8: out of specification }
    signalQuality: { table: input, address: 2314, type: float32, unit: dB }
