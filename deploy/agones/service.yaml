# The address to give clients. Any server sends them on to the one that has their world, after a hand-over too.
# It has no UDP port: datagrams must reach the server that has their stream, so they go to its host port.
apiVersion: v1
kind: Service
metadata:
  name: tactus-fleet
spec:
  type: LoadBalancer
  selector:
    app.kubernetes.io/name: tactus
    app.kubernetes.io/instance: tactus-fleet
  ports:
    - {name: grpc, port: 7420}
    - {name: web, port: 7421}
