title: Peacefair PZEM AC modules, single-phase power meter
source:
  - esphome/esphome at 07d9262, esphome/components/pzemac/pzemac.cpp
status: untested on hardware
notes:
  - The map comes from a public driver, not the manual. The factory serial settings are unconfirmed, and so is the
    count at which the energy starts again.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
device:
  points:
    voltage: { table: input, address: 0, scale: 0.1, unit: V }
    # The low word comes first.
    current: { table: input, address: 1, type: uint32, order: CDAB, scale: 0.001, unit: A }
    power: { table: input, address: 3, type: uint32, order: CDAB, scale: 0.1, unit: W }
    energy: { table: input, address: 5, type: uint32, order: CDAB, unit: Wh }
    frequency: { table: input, address: 7, scale: 0.1, unit: Hz }
    powerFactor: { table: input, address: 8, scale: 0.01 }
