{{/*
How datagrams reach the servers, as JSON:
  enabled       whether the servers take any
  port          the number of the UDP port, everywhere
  host          where clients send them; empty for the address that their stream has reached
  serviceType   that of each server's Service for UDP alone; empty if there are none
  onShared      whether the Service of all the servers has the port
  onServers     whether each server's Service for streams has it
*/}}
{{- define "tactus.datagrams" -}}
{{- /* `helm upgrade --reuse-values` gives no default to a value that the installed chart lacks. */ -}}
{{- $given := .Values.datagrams | default dict -}}
{{- $wish := dig "enabled" "auto" $given | toString -}}
{{- $apart := not (empty $given.serviceType) -}}
{{- $several := gt (int .Values.replicas) 1 -}}
{{- $outside := or (ne .Values.service.type "ClusterIP") (eq .Values.servers.serviceType "LoadBalancer") .Values.servers.host .Values.tls.endsAtProxy -}}
{{- $enabled := or (eq $wish "true") (and (eq $wish "auto") (or $apart (not $outside))) -}}
{{- dict
  "enabled" $enabled
  "port" ($given.port | default 7423 | int | toString)
  "host" ($given.host | default (ternary (include "tactus.serverHost" .) "" $several))
  "serviceType" (ternary $given.serviceType "" (and $enabled $apart))
  "onShared" (and $enabled (not $apart) (not $several))
  "onServers" (and $enabled (not $apart))
  | toJson -}}
{{- end -}}

{{/* Refuses values that would send datagrams to the wrong server, or nowhere. */}}
{{- define "tactus.checkDatagrams" -}}
{{- $udp := include "tactus.datagrams" . | fromJson -}}
{{- $given := .Values.datagrams | default dict -}}
{{- $several := gt (int .Values.replicas) 1 -}}
{{- if $udp.enabled -}}
{{- if has $udp.port (list "7420" "7421" "7422") -}}
{{- fail "datagrams.port must differ from the TCP ports, 7420 to 7422: an upgrade can merge ports by their number alone" -}}
{{- end -}}
{{- if and $udp.serviceType (not $given.host) -}}
{{- fail "datagrams.serviceType needs datagrams.host, the name by which clients reach each of those Services" -}}
{{- end -}}
{{- if and $several (not (contains "$(POD_NAME)" $udp.host)) -}}
{{- fail "datagrams.host must hold $(POD_NAME): a client's datagrams must reach the server that has its stream" -}}
{{- end -}}
{{- if and $several .Values.servers.host (eq .Values.servers.serviceType "ClusterIP") (not $given.host) -}}
{{- fail "set datagrams.host and datagrams.serviceType: an ingress cannot tell which server a datagram is for" -}}
{{- end -}}
{{- if and $udp.onShared (eq .Values.service.type "NodePort") (eq $udp.port "7423") -}}
{{- fail "set datagrams.port to a free node port, such as 30423: the server must know the number to tell its clients" -}}
{{- end -}}
{{- else if and $given.host (eq (dig "enabled" "auto" $given | toString) "auto") -}}
{{- fail "datagrams.host needs datagrams.serviceType, or datagrams.enabled=true" -}}
{{- end -}}
{{- end -}}
