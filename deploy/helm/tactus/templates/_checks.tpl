{{/* Refuses values that would leave a server open, lose worlds or strand clients. */}}
{{- define "tactus.check" -}}
{{- with .Values -}}
{{- $tls := .tls.secret -}}
{{- $guarded := or (and $tls (or .tokens.secret .tls.clientCaSecret)) (and .tls.endsAtProxy .tokens.secret) -}}
{{- $udp := include "tactus.datagrams" $ | fromJson -}}
{{- $exposed := or (ne .service.type "ClusterIP") (eq .servers.serviceType "LoadBalancer") (eq $udp.serviceType "LoadBalancer") -}}
{{- $several := gt (int .replicas) 1 -}}

{{- if not (and .image.repository (or .image.tag .image.digest)) -}}
{{- fail "set image.repository, and image.tag or image.digest, to the image that you pushed" -}}
{{- end -}}

{{- if and .tls.clientCaSecret (not $tls) -}}
{{- fail "tls.clientCaSecret needs tls.secret" -}}
{{- end -}}
{{- if and $tls .tls.endsAtProxy -}}
{{- fail "set tls.secret or tls.endsAtProxy, not both" -}}
{{- end -}}
{{- if not (or $guarded .insecure) -}}
{{- fail "the servers have no access control: set tls.secret with tokens.secret or tls.clientCaSecret, or tokens.secret with tls.endsAtProxy, or insecure=true" -}}
{{- end -}}
{{- if and $exposed (not $guarded) -}}
{{- fail "insecure=true is for ClusterIP Services only: a NodePort or a LoadBalancer needs access control" -}}
{{- end -}}

{{- if and $several (not .postgres.secret) -}}
{{- fail "several replicas need postgres.secret: a volume serves one server" -}}
{{- end -}}
{{- if and .postgres.caSecret (not .postgres.secret) -}}
{{- fail "postgres.caSecret needs postgres.secret" -}}
{{- end -}}
{{- if and .postgres.secret .volume.existingClaim -}}
{{- fail "set postgres.secret or volume.existingClaim, not both" -}}
{{- end -}}
{{- if and $several .servers.host (not (contains "$(POD_NAME)" .servers.host)) -}}
{{- fail "servers.host must hold $(POD_NAME), so that each server has its own address" -}}
{{- end -}}
{{- if and $several .tls.endsAtProxy (not .servers.host) -}}
{{- fail (printf "set servers.host to the name by which clients reach each server through the proxy; in a mesh, that is $(POD_NAME).%s-servers.%s.svc" (include "tactus.name" $) $.Release.Namespace) -}}
{{- end -}}
{{- if and $several $exposed (not .servers.host) -}}
{{- fail "set servers.host: clients outside the cluster would be sent to names that only resolve inside it" -}}
{{- end -}}
{{- if and (ne (.servers.port | default 7420 | int) 7420) (not .servers.host) -}}
{{- fail "servers.port needs servers.host: inside the cluster, the port is 7420" -}}
{{- end -}}
{{- if and $several .disruptionBudget.enabled (ge (int .disruptionBudget.maxUnavailable) (int .replicas)) -}}
{{- fail "disruptionBudget.maxUnavailable must leave a server to take the worlds over" -}}
{{- end -}}
{{- include "tactus.checkDatagrams" $ -}}

{{- $own := list "ADVERTISE" "BEHIND_TLS_PROXY" "DATA" "DRAIN_SECONDS" "INSECURE" "LISTEN" "METRICS" "SHUTDOWN_SECONDS" "STORE" "TLS_CERT" "TLS_CLIENT_CA" "TLS_KEY" "TOKEN_KEYS" "UDP" "UDP_ADVERTISE" "WEB" "WEB_HOSTS" "WEB_ORIGINS" -}}
{{- range $flag, $_ := .settings -}}
{{- if has ($flag | upper | replace "-" "_") $own -}}
{{- fail (printf "settings.%s is set by the chart: use its own value, from values.yaml" $flag) -}}
{{- end -}}
{{- end -}}
{{- range .extraEnv -}}
{{- if hasPrefix "TACTUS_" .name | and (has (trimPrefix "TACTUS_" .name) $own) -}}
{{- fail (printf "extraEnv's %s is set by the chart: use its own value, from values.yaml" .name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
