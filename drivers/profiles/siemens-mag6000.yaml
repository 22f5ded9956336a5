title: Siemens SITRANS F MAG 6000, flow
source:
  - Manual A5E00753974-AB, https://www.manualslib.com/manual/3152702/Siemens-Sitrans-F-Modbus-Rtu-Rs-485.html?page=37
status: untested on hardware
notes:
  - The byte order, taken as ABCD, and the factory serial settings are unconfirmed. Compare with the display.
  - Values come in the units chosen on the transmitter, so the profile gives none. Add "unit" to each point.
buses: [modbus-rtu, modbus-rtu-over-tcp, modbus-tcp]
device:
  points:
    flow: { register: "4:03003", type: float32, validIf: { point: running, is: running } }
    total1: { register: "4:03015", type: float64, validIf: { point: running, is: running } }
    # Holds the batch instead, where batching is on.
    total2: { register: "4:03019", type: float64, validIf: { point: running, is: running } }
    # The manual gives the byte 0xFF. Which half of the register holds it is unconfirmed, so either will do.
    running: { register: "4:00602", states: { 0: stopped, 0x00FF: running, 0xFF00: running, 0xFFFF: running } }
