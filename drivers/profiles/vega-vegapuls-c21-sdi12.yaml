title: VEGA VEGAPULS C 21 radar level sensor, SDI-12 version
source:
  - EnviroDIY ModularSensors 05d7728, src/sensors/VegaPuls21.h
status: untested on hardware
notes: >-
  From a public driver, not the manual. The units assume a sensor set to metres and degrees Celsius. That driver does
  not explain the status codes; any but 0 makes stage and distance invalid here. It reports about 6 s for a measurement.
buses: [sdi12]
device:
  every: 30s
  measurement: M
  points:
    stage: { field: 1, unit: m, expect: { 5: 0 } }
    distance: { field: 2, unit: m, expect: { 5: 0 } }
    temperature: { field: 3, unit: °C }
    reliability: { field: 4, unit: dB }
    status: { field: 5 }
