# Keeps room for more worlds than one server holds, so that any server can hand all of its own over.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: tactus
spec:
  fleetName: tactus
  policy:
    type: Counter
    counter:
      key: worlds
      bufferSize: 150
      minCapacity: 200
      maxCapacity: 5000
