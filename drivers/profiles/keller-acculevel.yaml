title: Keller Acculevel, submersible pressure
source:
  - EnviroDIY/KellerModbus at 128ac70, src/KellerModbus.cpp
status: untested on hardware
notes:
  - The map comes from a public driver, for Series 30 software 5.20-12.28 and later. That driver reads the Nanolevel
    at other addresses. The factory serial settings are unconfirmed.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
device:
  maxRegisters: 4 # The longest read that the source makes.
  points:
    pressure: { table: holding, address: 0x0100, type: float32, unit: bar }
    temperature: { table: holding, address: 0x0102, type: float32, unit: °C }
