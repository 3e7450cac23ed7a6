{{- define "canonball.selector" -}}
app.kubernetes.io/name: canonball
app.kubernetes.io/instance: {{ .release.Name | quote }}
app.kubernetes.io/component: {{ .component | quote }}
{{- end }}

{{/* Flags, from a map of options. A list repeats its flag. */}}
{{- define "canonball.flags" -}}
{{- range $name, $value := . }}
{{- range ternary $value (list $value) (kindIs "slice" $value) }}
- {{ printf "--%s=%s" $name (ternary (toJson .) (toString .) (kindIs "float64" .)) | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- define "canonball.pod" -}}
automountServiceAccountToken: false
{{- /* They would be variables that start with CANONBALL_, as options do. */}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .secrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  fsGroup: 10001
  supplementalGroups: {{ toJson .groups }}
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "canonball.confinement" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{- define "canonball.scheme" -}}
{{ ternary "https" "http" .Values.tls.enabled }}
{{- end }}

{{- define "canonball.tlsSecret" -}}
{{ .Values.tls.secret | default (printf "%s-server-tls" .Release.Name) }}
{{- end }}
