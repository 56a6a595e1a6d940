{{/* The server's whole configuration. */}}
{{- define "tactus.env" -}}
- name: POD_NAME
  valueFrom: {fieldRef: {fieldPath: metadata.name}}
- {name: TACTUS_LISTEN, value: "0.0.0.0:7420"}
- {name: TACTUS_WEB, value: {{ .Values.web.enabled | ternary "0.0.0.0:7421" "off" | quote }}}
{{- if .Values.web.enabled }}
{{- $service := include "tactus.name" . }}
{{- $names := printf "%s,%s.%s,%s.%s.svc,%s" $service $service .Release.Namespace $service .Release.Namespace (include "tactus.serverHost" .) }}
- {name: TACTUS_WEB_HOSTS, value: {{ join "," .Values.web.hosts | default (empty .Values.tokens.secret | ternary $names "*") | quote }}}
{{- with .Values.web.origins }}
- {name: TACTUS_WEB_ORIGINS, value: {{ join "," . | quote }}}
{{- end }}
{{- end }}
- {name: TACTUS_METRICS, value: "0.0.0.0:7422"}
- {name: TACTUS_ADVERTISE, value: "{{ include "tactus.serverAddress" . }}"}
{{- $udp := include "tactus.datagrams" . | fromJson }}
- {name: TACTUS_UDP, value: {{ $udp.enabled | ternary (print "0.0.0.0:" $udp.port) "off" | quote }}}
{{- if and $udp.enabled $udp.host }}
- {name: TACTUS_UDP_ADVERTISE, value: {{ quote $udp.host }}}
{{- end }}
{{- with .Values }}
- {name: TACTUS_DRAIN_SECONDS, value: "{{ .shutdown.drainSeconds }}"}
- {name: TACTUS_SHUTDOWN_SECONDS, value: "{{ .shutdown.timeoutSeconds }}"}
{{- if not (hasKey .settings "workers") }}
- name: TACTUS_WORKERS
  valueFrom: {resourceFieldRef: {resource: requests.cpu}}
{{- end }}
{{- if .postgres.secret }}
- name: TACTUS_STORE
  valueFrom: {secretKeyRef: {name: {{ quote .postgres.secret }}, key: {{ quote .postgres.key }}}}
{{- end }}
{{- if .postgres.caSecret }}
- {name: PGSSLROOTCERT, value: /etc/tactus/postgres-ca/ca.crt}
{{- end }}
{{- if .tls.secret }}
- {name: TACTUS_TLS_CERT, value: /etc/tactus/tls/tls.crt}
- {name: TACTUS_TLS_KEY, value: /etc/tactus/tls/tls.key}
{{- end }}
{{- if .tls.clientCaSecret }}
- {name: TACTUS_TLS_CLIENT_CA, value: /etc/tactus/client-ca/ca.crt}
{{- end }}
{{- if .tokens.secret }}
- {name: TACTUS_TOKEN_KEYS, value: /etc/tactus/tokens/{{ .tokens.key }}}
{{- end }}
{{- if .tls.endsAtProxy }}
- {name: TACTUS_BEHIND_TLS_PROXY, value: "true"}
{{- end }}
{{- if .insecure }}
- {name: TACTUS_INSECURE, value: "true"}
{{- end }}
{{- range $flag, $value := .settings }}
{{- /* Helm reads numbers as floats, and would print a million as 1e+06. */}}
{{- $text := kindIs "float64" $value | ternary (int64 $value) $value }}
- {name: TACTUS_{{ $flag | upper | replace "-" "_" }}, value: {{ quote $text }}}
{{- end }}
{{- with .extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}
{{- end -}}
