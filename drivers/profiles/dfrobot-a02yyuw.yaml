title: DFRobot A02YYUW (SEN0311) ultrasonic distance sensor
source:
  - DFRobot wiki, SEN0311, https://wiki.dfrobot.com/sen0311/docs/21651
status: untested on hardware
notes: >-
  TTL levels: use a TTL adapter, not RS-232 or RS-485. What it sends with no echo is unconfirmed; 0, which it cannot
  measure, counts as no value. The SEN0627 sends the same frame in centimetres.
buses: [serial]
line: { baud: 9600, parity: none, stopBits: 1 }
device:
  format: binary
  start: "FF"
  length: 4
  checksum: sum8
  points:
    distance: { byte: 1, type: uint16, unit: mm, invalid: [0] }
