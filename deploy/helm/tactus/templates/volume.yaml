{{- if not (or .Values.postgres.secret .Values.volume.existingClaim) }}
# Not a template of the StatefulSet, where its size could never change.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "tactus.name" . }}
  labels: {{- include "tactus.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.volume.size }}
{{- end }}
