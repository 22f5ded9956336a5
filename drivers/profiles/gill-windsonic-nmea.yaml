title: Gill WindSonic anemometer, NMEA format
source:
  - Gill WindSonic user manual 1405-PS-0019 issue 28, sections 9.4 and 9.5, https://www.easymanua.ls/gill/windsonic/manual?p=33
status: untested on hardware
notes: For the formats M5, M14, M15 and M16 with speed in m/s (U1); any other unit makes the speed invalid.
buses: [serial]
device:
  format: nmea
  points:
    direction: { sentence: MWV, field: 1, unit: deg, invalid: [999] }
    speed: { sentence: MWV, field: 3, unit: m/s, expect: { 4: M }, invalid: [999.99] }
