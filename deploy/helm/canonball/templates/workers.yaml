{{- range $name, $own := .Values.pools }}
{{- $pool := mergeOverwrite (deepCopy $.Values.workers) $own }}
{{- if $pool.replicas }}
{{- $selector := include "canonball.selector" (dict "release" $.Release "component" (printf "worker-%s" $name)) }}
{{- $device := ternary (dict "limits" (dict (toString $pool.device) 1)) dict (not (empty $pool.device)) }}
---
# Not a Deployment, since a pod that is replaced must find its spool again.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $.Release.Name }}-worker-{{ $name }}
spec:
  replicas: {{ $pool.replicas }}
  podManagementPolicy: Parallel
  serviceName: {{ $.Release.Name }}-worker-{{ $name }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "canonball.pod" (dict "secrets" $.Values.imagePullSecrets "groups" $pool.supplementalGroups) | nindent 6 }}
      # A worker takes up to 20 s to drain, and then delivers its spool.
      terminationGracePeriodSeconds: 90
      nodeSelector: {{ toJson ($pool.nodeSelector | default dict) }}
      {{- with $pool.device }}
      tolerations:
        - { key: {{ quote . }}, operator: Exists, effect: NoSchedule }
      {{- end }}
      {{- with $pool.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      containers:
        - name: worker
          image: {{ $pool.image | default $.Values.image | quote }}
          args:
            - worker
            - --server={{ include "canonball.scheme" $ }}://{{ $.Release.Name }}-server:8470
            {{- if $.Values.tls.enabled }}
            - --ca-file=/etc/canonball-tls/ca.crt
            {{- end }}
            - --token-file=/etc/canonball/{{ $.Values.workerToken.key }}
            {{- include "canonball.flags" $pool.options | indent 12 }}
          resources: {{ toJson (mergeOverwrite $device $pool.resources) }}
          volumeMounts:
            - { name: home, mountPath: /var/lib/canonball }
            - { name: scratch, mountPath: /tmp }
            - { name: token, mountPath: /etc/canonball, readOnly: true }
            {{- if $.Values.tls.enabled }}
            - { name: authority, mountPath: /etc/canonball-tls, readOnly: true }
            {{- end }}
          {{- include "canonball.confinement" . | nindent 10 }}
      volumes:
        - { name: scratch, emptyDir: {} }
        - { name: token, secret: { secretName: {{ $.Values.workerToken.secret | quote }} } }
        {{- if $.Values.tls.enabled }}
        # Without the server's key.
        - { name: authority, secret: { secretName: {{ include "canonball.tlsSecret" $ | quote }}, items: [{ key: ca.crt, path: ca.crt }] } }
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: home }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $pool.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ $pool.storage.size | quote }} }
{{- end }}
{{- end }}
