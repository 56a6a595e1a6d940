# Servers that share PostgreSQL, so that a world outlives its pod. docs/deployment.md has the Secrets.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tactus
spec:
  # There is no `replicas`, since applying this file would then undo the autoscaler's work.
  scheduling: Packed
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 1}  # Each further server needs database connections.
  # Marks the servers of an old image, so that allocation.yaml takes them only if no other has room.
  allocationOverflow:
    labels: {tactus-retiring: "true"}
  template:
    spec:
      ports:
        # The server tells others the node's address and the host port that is named grpc.
        - {name: grpc, portPolicy: Dynamic, containerPort: 7420, protocol: TCP}
        - {name: web, portPolicy: Dynamic, containerPort: 7421, protocol: TCP}
        # It tells its clients to send datagrams to the node's address and the host port that is named udp.
        - {name: udp, portPolicy: Dynamic, containerPort: 7420, protocol: UDP}
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      # On SIGTERM a server hands its worlds over, so nodes can be drained during matches.
      eviction:
        safe: Always
      counters:
        worlds: {count: 0, capacity: 100}  # The server keeps both up to date.
      template:
        metadata:
          labels:
            app.kubernetes.io/name: tactus
            app.kubernetes.io/instance: tactus-fleet
        spec:
          enableServiceLinks: false
          terminationGracePeriodSeconds: 30
          nodeSelector:
            kubernetes.io/arch: amd64
          securityContext:
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: tactus
              image: registry.example.com/my-game:1
              args: [serve, --agones]
              env:
                - {name: TACTUS_MAX_WORLDS, value: "100"}
                - {name: TACTUS_MAX_ENTITIES, value: "1000000"}  # What 4Gi holds, with a save and a rewind.
                - {name: TACTUS_LOG_FORMAT, value: json}
                - {name: TACTUS_TLS_CERT, value: /etc/tactus/tls/tls.crt}
                - {name: TACTUS_TLS_KEY, value: /etc/tactus/tls/tls.key}
                - {name: TACTUS_TOKEN_KEYS, value: /etc/tactus/tokens/keys.json}
                - {name: TACTUS_WEB_HOSTS, value: "*"}
                - name: TACTUS_STORE
                  valueFrom: {secretKeyRef: {name: tactus-postgres, key: url}}
                # Leave this out, with its volume, if a public authority signed the database's certificate.
                - {name: PGSSLROOTCERT, value: /etc/tactus/postgres-ca/ca.crt}
                - name: TACTUS_WORKERS
                  valueFrom: {resourceFieldRef: {resource: requests.cpu}}
              ports:
                - {name: metrics, containerPort: 7422}
              # For service.yaml. Agones adds the liveness probe.
              readinessProbe:
                httpGet: {path: /readyz, port: metrics}
                periodSeconds: 2
              resources:
                requests: {cpu: 1, memory: 2Gi}
                limits: {memory: 4Gi}  # The server's memory budget comes from this.
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                runAsGroup: 65532
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: tls, mountPath: /etc/tactus/tls, readOnly: true}
                - {name: tokens, mountPath: /etc/tactus/tokens, readOnly: true}
                - {name: postgres-ca, mountPath: /etc/tactus/postgres-ca, readOnly: true}
          volumes:
            - name: tls
              secret: {secretName: tactus-tls, defaultMode: 0440}
            - name: tokens
              secret: {secretName: tactus-tokens, defaultMode: 0440}
            - name: postgres-ca
              secret: {secretName: tactus-postgres-ca, defaultMode: 0440}
