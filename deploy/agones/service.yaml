# The address to give clients. Any server sends them on to the one that has their world, after a hand-over too.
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
