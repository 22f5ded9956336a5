# Watches one wind turbine for blade ice. See docs/wind-turbine.md.
# Every host, address and type here is a placeholder: take yours from the controller's and the sensor's manuals.
gateway: { id: wt01, dataDir: data }

buses:
  scada: { type: modbus-tcp, host: 192.0.2.10 }
  hub: { type: modbus-tcp, host: 192.0.2.11 }

devices:
  turbine:
    bus: scada
    unitId: 1
    every: 10s
    points:
      wind: { table: input, address: 0, type: float32, unit: m/s }
      power: { table: input, address: 2, type: float32, unit: kW }
      # Of the outside air, not of the nacelle.
      temperature: { table: input, address: 4, type: float32, unit: °C }
      rotorSpeed: { table: input, address: 6, type: float32, unit: rpm }
      status: { table: input, address: 10 }
      running: { table: input, address: 11, bit: 0 }
      curtailed: { table: input, address: 11, bit: 1 }
  blade:
    bus: hub
    unitId: 1
    every: 10s
    # A template, and no maker's register map.
    profile: generic-blade-sensor

monitors:
  # Learns the power curve on the gateway, from production above 3 °C. It takes no "when": an ice stop is a stop.
  power-curve:
    kind: icing
    inputs: [turbine.wind, turbine.power, turbine.temperature, turbine.status, turbine.curtailed]
    normalStatus: 0
    elevation: 450
    interval: 10m
    learn: 60d
  # Pages nobody until you take it out of shadow.
  blades:
    kind: wavelet-autoencoder
    inputs: [turbine.wind, turbine.power, turbine.rotorSpeed, blade.frequency, blade.vibration]
    when: turbine.running
    asset: blade
    interval: 10m
    learn: 60d
    shadow: true
  # Take the limit from the turbine's maker.
  heavy-ice: { kind: limit, inputs: [blade.iceMass], above: 100, for: 10m, priority: high }
