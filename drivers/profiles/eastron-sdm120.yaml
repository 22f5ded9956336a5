title: Eastron SDM120, single-phase power meter
source:
  - volkszaehler/mbmd at 2dcf50a, meters/rs485/sdm120.go
status: untested on hardware
notes:
  - The map comes from a public driver, not the manual. The factory serial settings and the read limit are unconfirmed.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
device:
  maxRegisters: 80 # The limit of its sister, the SDM630.
  maxGap: 0 # The source reads no register between the values, so whether the meter allows that is unknown.
  points:
    voltage: { table: input, address: 0, type: float32, unit: V }
    current: { table: input, address: 6, type: float32, unit: A }
    power: { table: input, address: 12, type: float32, unit: W }
    apparentPower: { table: input, address: 18, type: float32, unit: VA }
    reactivePower: { table: input, address: 24, type: float32, unit: var }
    powerFactor: { table: input, address: 30, type: float32 }
    frequency: { table: input, address: 70, type: float32, unit: Hz }
    importEnergy: { table: input, address: 72, type: float32, unit: kWh }
    exportEnergy: { table: input, address: 74, type: float32, unit: kWh }
    totalEnergy: { table: input, address: 342, type: float32, unit: kWh }
