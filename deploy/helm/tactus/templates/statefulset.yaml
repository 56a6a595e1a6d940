{{- include "tactus.check" . -}}
{{- $name := include "tactus.name" . -}}
{{- $udp := include "tactus.datagrams" . | fromJson -}}
{{- $secrets := dict "tls" .Values.tls.secret "client-ca" .Values.tls.clientCaSecret "tokens" .Values.tokens.secret "postgres-ca" .Values.postgres.caSecret -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "tactus.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}-servers
  podManagementPolicy: Parallel
  # An upgrade replaces one server at a time, and lets each settle before the next hands its worlds over.
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "tactus.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "tactus.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdown.drainSeconds .Values.shutdown.timeoutSeconds 5 }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := pick .Values "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "tactus.selector" . | nindent 20 }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: tactus
          {{- with .Values.image }}
          image: {{ printf "%s%s" .repository (empty .digest | ternary (print ":" .tag) (print "@" .digest)) | quote }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args: [serve]
          env: {{- include "tactus.env" . | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 7420}
            {{- if .Values.web.enabled }}
            - {name: web, containerPort: 7421}
            {{- end }}
            - {name: metrics, containerPort: 7422}
            {{- if $udp.enabled }}
            - {name: udp, containerPort: {{ $udp.port }}, protocol: UDP}
            {{- end }}
          # The server is live while it recovers its worlds, so it needs no startup probe.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            {{- if gt (int .Values.replicas) 1 }}
            # Drains ignore minReadySeconds, and with Parallel so do upgrades on older versions of Kubernetes.
            # Both wait for a new server to be ready.
            initialDelaySeconds: 10
            {{- end }}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          resources: {{- include "tactus.resources" . | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- range $volume, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $volume }}, mountPath: /etc/tactus/{{ $volume }}, readOnly: true}
            {{- end }}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if .Values.postgres.secret }}
          emptyDir: {sizeLimit: 16Mi}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ .Values.volume.existingClaim | default $name | quote }}}
          {{- end }}
        {{- range $volume, $secret := $secrets }}
        {{- if $secret }}
        - name: {{ $volume }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
