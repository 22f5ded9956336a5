title: Banner QM30VT2, vibration and temperature
source:
  - golioth/reference-design-modbus-vibration-monitor at 1ded30c, src/qm30vt2.h, qm30vt2.c and app_sensors.c
status: untested on hardware
notes:
  - The map comes from one public driver, not the manual, and other projects give other maps. Check the temperature first.
  - The serial settings are those that the driver uses. The factory's are unconfirmed.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
line: { baud: 19200, parity: none, stopBits: 1 }
device:
  points:
    # The copies in inches and Fahrenheit are left out.
    velocityRmsZ: { table: holding, address: 5201, scale: 0.001, unit: mm/s }
    velocityRmsX: { table: holding, address: 5205, scale: 0.001, unit: mm/s }
    # The only signed value.
    temperature: { table: holding, address: 5203, type: int16, scale: 0.01, unit: °C }
    accelerationPeakZ: { table: holding, address: 5206, scale: 0.001, unit: g }
    accelerationPeakX: { table: holding, address: 5207, scale: 0.001, unit: g }
    peakFrequencyZ: { table: holding, address: 5208, scale: 0.1, unit: Hz }
    peakFrequencyX: { table: holding, address: 5209, scale: 0.1, unit: Hz }
    accelerationRmsZ: { table: holding, address: 5210, scale: 0.001, unit: g }
    accelerationRmsX: { table: holding, address: 5211, scale: 0.001, unit: g }
    kurtosisZ: { table: holding, address: 5212, scale: 0.001 }
    kurtosisX: { table: holding, address: 5213, scale: 0.001 }
    crestFactorZ: { table: holding, address: 5214, scale: 0.001 }
    crestFactorX: { table: holding, address: 5215, scale: 0.001 }
    velocityPeakZ: { table: holding, address: 5217, scale: 0.001, unit: mm/s }
    velocityPeakX: { table: holding, address: 5219, scale: 0.001, unit: mm/s }
    highFrequencyRmsZ: { table: holding, address: 5220, scale: 0.001, unit: g }
    highFrequencyRmsX: { table: holding, address: 5221, scale: 0.001, unit: g }
