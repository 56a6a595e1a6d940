{{- $name := include "tactus.name" . -}}
{{- $udp := include "tactus.datagrams" . | fromJson -}}
{{- $udpPort := printf "name: udp, port: %s, targetPort: udp, protocol: UDP" $udp.port -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "tactus.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "tactus.selector" . | nindent 4 }}
  ports: {{- include "tactus.servicePorts" . | nindent 4 }}
    {{- if $udp.onShared }}
    - { {{- $udpPort }}{{ if eq .Values.service.type "NodePort" }}, nodePort: {{ $udp.port }}{{ end }}}
    {{- end }}
---
# A server that is not ready can still have worlds, so its own address stays.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-servers
  labels: {{- include "tactus.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "tactus.selector" . | nindent 4 }}
  ports: {{- include "tactus.servicePorts" . | nindent 4 }}
    {{- if $udp.enabled }}
    - { {{- $udpPort }}}
    {{- end }}
{{- if .Values.servers.serviceType }}
{{- range until (int .Values.replicas) }}
{{- $pod := printf "%s-%d" $name . }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $pod }}
  labels: {{- include "tactus.labels" $ | nindent 4 }}
  annotations: {{- toYaml $.Values.servers.annotations | replace "$(POD_NAME)" $pod | nindent 4 }}
spec:
  type: {{ $.Values.servers.serviceType }}
  publishNotReadyAddresses: true
  selector:
    {{- include "tactus.selector" $ | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $pod }}
  ports: {{- include "tactus.servicePorts" $ | nindent 4 }}
    {{- if $udp.onServers }}
    - { {{- $udpPort }}}
    {{- end }}
{{- end }}
{{- end }}
{{- if $udp.serviceType }}
{{- range until (int .Values.replicas) }}
{{- $pod := printf "%s-%d" $name . }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $pod }}-udp
  labels: {{- include "tactus.labels" $ | nindent 4 }}
  annotations: {{- $.Values.datagrams.annotations | default dict | toYaml | replace "$(POD_NAME)" $pod | nindent 4 }}
spec:
  type: {{ $udp.serviceType }}
  publishNotReadyAddresses: true
  selector:
    {{- include "tactus.selector" $ | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $pod }}
  ports:
    - { {{- $udpPort }}}
{{- end }}
{{- end }}
