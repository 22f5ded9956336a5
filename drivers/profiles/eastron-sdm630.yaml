title: Eastron SDM630, three-phase power meter
source:
  - SDM630 Modbus MID V2 manual, https://manualshive.com/ru/manual/eastron/sdm630-modbus-mid-v2/522581?page=25
  - volkszaehler/mbmd at fb8f9c2, meters/rs485/sdm.go
  - https://wiki.marcluerssen.de/index.php/Projects:Modbus_Meter, for the unit id and baud rate
status: untested on hardware
notes:
  - The factory parity is unconfirmed.
  - A value that does not apply to the wiring reads zero, which cannot be told from a true zero. Leave it out with "only".
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
line: { baud: 9600 }
device:
  maxRegisters: 80 # The meter's limit for one read.
  points:
    # Read whole floats only: a read of one register gives the meter's type, not data.
    voltageL1: { table: input, address: 0, type: float32, unit: V }
    voltageL2: { table: input, address: 2, type: float32, unit: V }
    voltageL3: { table: input, address: 4, type: float32, unit: V }
    currentL1: { table: input, address: 6, type: float32, unit: A }
    currentL2: { table: input, address: 8, type: float32, unit: A }
    currentL3: { table: input, address: 10, type: float32, unit: A }
    powerL1: { table: input, address: 12, type: float32, unit: W }
    powerL2: { table: input, address: 14, type: float32, unit: W }
    powerL3: { table: input, address: 16, type: float32, unit: W }
    powerFactorL1: { table: input, address: 30, type: float32 }
    powerFactorL2: { table: input, address: 32, type: float32 }
    powerFactorL3: { table: input, address: 34, type: float32 }
    power: { table: input, address: 52, type: float32, unit: W }
    apparentPower: { table: input, address: 56, type: float32, unit: VA }
    reactivePower: { table: input, address: 60, type: float32, unit: var }
    powerFactor: { table: input, address: 62, type: float32 }
    frequency: { table: input, address: 70, type: float32, unit: Hz }
    importEnergy: { table: input, address: 72, type: float32, unit: kWh }
    exportEnergy: { table: input, address: 74, type: float32, unit: kWh }
    totalEnergy: { table: input, address: 342, type: float32, unit: kWh }
