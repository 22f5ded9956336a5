title: Generic blade sensor, a template for ice mass, natural frequency, strain and vibration
source:
  - None. This register map is a template, and is no maker's.
status: untested on hardware
notes:
  - This map is a template, and no real sensor is known to use it. Copy it, and take every address, type, word order and scale from your sensor's manual.
  - Check the frequency first. A large blade's first mode is about 0.5 to 1.5 Hz, and falls as ice builds.
buses: [modbus-tcp, modbus-rtu, modbus-rtu-over-tcp]
line: { baud: 19200, parity: even, stopBits: 1 }
device:
  points:
    # One blade. Add a device for each of the others.
    frequency: { table: input, address: 0, type: float32, unit: Hz }
    vibration: { table: input, address: 2, type: float32, unit: m/s² }
    iceMass: { table: input, address: 4, type: float32, unit: kg }
    strain: { table: input, address: 6, type: float32, unit: µε }
