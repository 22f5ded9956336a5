# One template for every pump station. Each site's values are in sites.csv; see docs/fleet-configs.md.
gateway:
  id: <<id>>
  dataDir: /var/lib/picket

updates:
  trustedKeys: [release.pub]

buses:
  plc: { type: modbus-tcp, host: <<plc host>>, port: <<plc port|502>> }

devices:
  radar:
    bus: plc
    unitId: 1
    points:
      level: { table: holding, address: 0, type: uint16, scale: 0.001, unit: m }
  pump1:
    bus: plc
    unitId: 2
    points: &pump
      current: { table: holding, address: 0, type: uint16, scale: 0.1, unit: A }
      tripped: { table: holding, address: 1, bit: 0 }
  pump2:
    onlyIf: <<second pump>>
    bus: plc
    unitId: 3
    points: *pump

monitors:
  high-level:
    kind: limit
    inputs: [radar.level]
    above: <<high level>>
    for: <<delay|30s>>
    priority: high
  pump1-trip: { kind: state, inputs: [pump1.tripped], is: true }
  pump2-trip: { onlyIf: <<second pump>>, kind: state, inputs: [pump2.tripped], is: true }

uplinks:
  office:
    type: mqtt
    url: mqtts://broker.example.com
    username: <<id>>
    # The password and the certificate are on the gateway, and never at the office.
    password: "${file:mqtt-password}"
    ca: broker-ca.pem
