title: Gill WindSonic anemometer, polar continuous format
source:
  - Gill WindSonic user manual 1405-PS-0019 issue 28, sections 9.1 and 11.5, https://www.easymanua.ls/gill/windsonic/manual?p=28
status: untested on hardware
notes: >-
  For the factory format (M2) with speed in m/s (U1); any other unit makes the speed invalid. The direction is missing
  below 0.05 m/s. The factory baud rate is unconfirmed.
buses: [serial]
device:
  format: text
  start: "\x02"
  end: "\x03"
  checksum: xor8
  # The UV format has as many fields, and differs only by its signs.
  pattern: '[A-Z],(?<direction>\d*),(?<speed>[\d.]*),(?<unit>[A-Z]),(?<status>\w\w),'
  points:
    direction: { field: direction, unit: deg, expect: { status: "00" }, invalid: [999] }
    speed: { field: speed, unit: m/s, expect: { status: "00", unit: M }, invalid: [999.99] }
    status:
      field: status
      states: { 0: ok, 1: axis 1 failed, 2: axis 2 failed, 4: both axes failed, 8: memory fault, 9: ROM fault }
