title: ABB A and B series, power meters
source:
  - volkszaehler/mbmd at 13a3019, meters/rs485/abb.go
status: untested on hardware
notes:
  - The map comes from a public driver, not the manual. The factory serial settings are unconfirmed.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
device:
  points:
    # For a value that it does not have, the meter gives the largest number of the type.
    importEnergy:
      { table: holding, address: 0x5000, type: uint64, scale: 0.01, unit: kWh, invalid: ["0xFFFFFFFFFFFFFFFF"] }
    exportEnergy:
      { table: holding, address: 0x5004, type: uint64, scale: 0.01, unit: kWh, invalid: ["0xFFFFFFFFFFFFFFFF"] }
    voltageL1: { table: holding, address: 0x5B00, type: uint32, scale: 0.1, unit: V, invalid: [0xFFFFFFFF] }
    voltageL2: { table: holding, address: 0x5B02, type: uint32, scale: 0.1, unit: V, invalid: [0xFFFFFFFF] }
    voltageL3: { table: holding, address: 0x5B04, type: uint32, scale: 0.1, unit: V, invalid: [0xFFFFFFFF] }
    currentL1: { table: holding, address: 0x5B0C, type: uint32, scale: 0.01, unit: A, invalid: [0xFFFFFFFF] }
    currentL2: { table: holding, address: 0x5B0E, type: uint32, scale: 0.01, unit: A, invalid: [0xFFFFFFFF] }
    currentL3: { table: holding, address: 0x5B10, type: uint32, scale: 0.01, unit: A, invalid: [0xFFFFFFFF] }
    power: { table: holding, address: 0x5B14, type: int32, scale: 0.01, unit: W, invalid: [0x7FFFFFFF] }
    powerL1: { table: holding, address: 0x5B16, type: int32, scale: 0.01, unit: W, invalid: [0x7FFFFFFF] }
    powerL2: { table: holding, address: 0x5B18, type: int32, scale: 0.01, unit: W, invalid: [0x7FFFFFFF] }
    powerL3: { table: holding, address: 0x5B1A, type: int32, scale: 0.01, unit: W, invalid: [0x7FFFFFFF] }
    frequency: { table: holding, address: 0x5B2C, type: uint16, scale: 0.01, unit: Hz, invalid: [0xFFFF] }
    powerFactor: { table: holding, address: 0x5B3A, type: int16, scale: 0.001, invalid: [0x7FFF] }
