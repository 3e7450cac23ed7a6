{{- if and .Values.tls.enabled (not .Values.tls.secret) }}
{{- $name := include "canonball.tlsSecret" . }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
data:
  {{- /* Running workers trust the old one, so an upgrade keeps it. */}}
  {{- with lookup "v1" "Secret" .Release.Namespace $name }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  {{- $service := printf "%s-server" $.Release.Name }}
  {{- $authority := genCA (printf "%s-authority" $.Release.Name) 3650 }}
  {{- $hosts := list $service (printf "%s.%s.svc" $service $.Release.Namespace) "localhost" }}
  {{- $own := genSignedCert $service (list "127.0.0.1") $hosts 3650 $authority }}
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $own.Cert }}
  tls.key: {{ b64enc $own.Key }}
  {{- end }}
{{- end }}
