# Watches one steam turbine for lost efficiency and a failing bearing. See docs/steam-turbine.md.
# Every host, address and type here is a placeholder: take yours from the control system's Modbus map.
gateway: { id: unit1, dataDir: data }

buses:
  dcs: { type: modbus-tcp, host: 192.0.2.20 }

devices:
  turbine:
    bus: dcs
    unitId: 1
    every: 10s
    points:
      load: { table: input, address: 0, type: float32, unit: MW }
      # Of the high-pressure cylinder, as the control system works it out from its steam tables.
      efficiency: { table: input, address: 2, type: float32, unit: "%" }
      inletPressure: { table: input, address: 4, type: float32, unit: bar }
      running: { table: input, address: 12, bit: 0 }
      tripped: { table: input, address: 12, bit: 1 }
  bearing:
    bus: dcs
    unitId: 2
    every: 10s
    points:
      vibration: { table: input, address: 0, type: float32, unit: µm }
      temperature: { table: input, address: 2, type: float32, unit: °C }
      oilTemperature: { table: input, address: 4, type: float32, unit: °C }

monitors:
  efficiency:
    kind: symbolic-hmm
    inputs: [turbine.load, turbine.inletPressure, turbine.efficiency]
    when: turbine.running
    interval: 10m
    learn: 30d
  # This one needs labelled run-ups, so it cannot learn on the gateway. Add it once you have trained its model.
  # early-warning:
  #   model: run-up.model
  #   inputs: [turbine.load, bearing.vibration, bearing.temperature, bearing.oilTemperature]
  #   when: turbine.running
  # Take the limits from the turbine's maker. No other monitor mutes them.
  high-vibration: { kind: limit, inputs: [bearing.vibration], above: 125, priority: high }
  hot-bearing: { kind: limit, inputs: [bearing.temperature], above: 110, for: 1m, priority: high }
  trip: { kind: state, inputs: [turbine.tripped], is: true, priority: high }
