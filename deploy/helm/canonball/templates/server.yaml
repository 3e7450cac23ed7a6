{{- $selector := include "canonball.selector" (dict "release" .Release "component" "server") }}
{{- $scheme := include "canonball.scheme" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-server
spec:
  replicas: {{ .Values.server.replicas }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "canonball.pod" (dict "secrets" .Values.imagePullSecrets "groups" list) | nindent 6 }}
      containers:
        - name: server
          image: {{ .Values.image | quote }}
          args:
            - server
            - --listen=0.0.0.0:8470
            {{- if .Values.tls.enabled }}
            - --tls-certificate=/etc/canonball-tls/tls.crt
            - --tls-key=/etc/canonball-tls/tls.key
            {{- end }}
            {{- include "canonball.flags" .Values.server.options | indent 12 }}
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: {{ .Values.database.secret | quote }}, key: {{ .Values.database.key | quote }} }
            {{- if .Values.server.configSecret }}
            - { name: CANONBALL_CONFIG, value: /etc/canonball/canonball.toml }
            {{- end }}
          volumeMounts:
            {{- if .Values.server.configSecret }}
            - { name: config, mountPath: /etc/canonball, readOnly: true }
            {{- end }}
            {{- if .Values.tls.enabled }}
            - { name: tls, mountPath: /etc/canonball-tls, readOnly: true }
            {{- end }}
          ports:
            - { name: {{ $scheme }}, containerPort: 8470 }
          # It answers only once it has migrated the database.
          startupProbe:
            httpGet: { path: /healthz, port: 8470, scheme: {{ upper $scheme }} }
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: 8470, scheme: {{ upper $scheme }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: 8470, scheme: {{ upper $scheme }} }
            timeoutSeconds: 6
          resources: {{ toJson .Values.server.resources }}
          {{- include "canonball.confinement" . | nindent 10 }}
      volumes:
        {{- with .Values.server.configSecret }}
        - { name: config, secret: { secretName: {{ quote . }} } }
        {{- end }}
        {{- if .Values.tls.enabled }}
        - { name: tls, secret: { secretName: {{ include "canonball.tlsSecret" . | quote }} } }
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-server
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: 8470 }
