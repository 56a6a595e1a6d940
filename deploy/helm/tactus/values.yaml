# docs/deployment.md explains these. The chart needs an image, and one way to control access.

image:
  repository: ""  # Where you pushed the image of your game.
  tag: ""
  digest: ""  # sha256:..., which wins over the tag.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Their names.

# More than one needs PostgreSQL. Each server opens up to 4 connections, so a default database has room for 23.
replicas: 1

postgres:
  secret: ""  # A Secret with the whole postgres:// URL. With it there is no volume.
  key: url
  # The database's certificate is verified, unless the URL has another sslmode. If no public authority signed
  # it, this is a Secret with its authority's ca.crt.
  caSecret: ""

volume:
  size: 10Gi
  storageClass: ""  # The cluster's default. SQLite needs a block device, not NFS.
  existingClaim: ""

tls:
  secret: ""  # A kubernetes.io/tls Secret. A renewed one is used without a restart.
  clientCaSecret: ""  # A Secret with ca.crt. Every client then needs a certificate from it.
  endsAtProxy: false  # An ingress, a balancer or a mesh does TLS in the server's place.

tokens:
  secret: ""  # A Secret with the output of `tactus token public`. With it every call needs a token.
  key: keys.json

# Lets whoever reaches a server do everything. Only with ClusterIP Services.
insecure: false

# The port for browsers and the console.
web:
  enabled: true
  hosts: []  # The names that browsers use for it. By default, any with tokens, and else the Service's.
  origins: []  # Other sites whose pages may call it, such as https://game.example.com.

# The address that clients try first, for all the servers.
service:
  type: ClusterIP
  annotations: {}

# A client is sent on to the server that has its world, so each server needs an address of its own.
servers:
  # The host that clients use, with $(POD_NAME) for the server. By default, its name inside the cluster.
  # Clients outside the cluster need it, also when they come through an ingress.
  host: ""
  port: 7420  # The port that clients use at that host, such as an ingress's 443.
  # ClusterIP or LoadBalancer gives each server a Service with its pod's name.
  serviceType: ""
  # $(POD_NAME) is filled in here too.
  annotations: {}

# Native clients play by UDP if their packets reach the server that has their stream, and otherwise on the stream.
datagrams:
  # true, false or auto. auto is on for clients inside the cluster, and with serviceType below. With a balancer,
  # a node port or a proxy it is off, since the chart cannot tell whether that carries UDP. true adds the port
  # to the Services above, so a LoadBalancer must then take TCP and UDP together.
  enabled: auto
  # The port of the pods and of the Services, and the node port of a NodePort Service. It cannot be 7420:
  # an upgrade without server-side apply merges ports by their number alone, and would lose the UDP one.
  port: 7423
  # The host that clients send to, with $(POD_NAME) for the server. By default, one server's clients use the
  # address that their stream has reached, and those of several use servers.host.
  host: ""
  # ClusterIP or LoadBalancer gives each server a Service for UDP alone, named as its pod with -udp. It needs host.
  serviceType: ""
  # For those Services. $(POD_NAME) is filled in here too.
  annotations: {}

# Other flags of `tactus serve`, without their dashes, such as `max-worlds: 500`.
settings:
  log-format: json
  max-entities: 1000000  # What 4Gi holds, with a save and a rewind. Raise it with the memory.

shutdown:
  drainSeconds: 5  # Serving on while not ready, so that balancers notice.
  timeoutSeconds: 20  # For checkpoints and handing worlds over.

# There is a worker for each requested core. A CPU limit would make ticks late.
# The server's memory budget comes from the memory limit.
resources:
  requests:
    cpu: 1
    memory: 2Gi
  limits:
    memory: 4Gi

disruptionBudget:
  enabled: true
  maxUnavailable: 1

monitoring:
  podMonitor: false  # These two need the Prometheus Operator.
  alerts: false
  dashboard: false  # A ConfigMap with the label that Grafana's sidecar looks for.
  labels: {}  # For all three.

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

serviceAccountName: ""
priorityClassName: ""
podLabels: {}
podAnnotations: {}
nodeSelector:
  kubernetes.io/arch: amd64
  kubernetes.io/os: linux
tolerations: []
affinity: {}  # By default, servers prefer different nodes.
topologySpreadConstraints: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
