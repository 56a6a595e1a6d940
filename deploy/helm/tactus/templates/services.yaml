{{- $name := include "tactus.name" . -}}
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
{{- end }}
{{- end }}
