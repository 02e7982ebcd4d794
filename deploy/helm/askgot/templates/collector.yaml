{{- with .Values.collector }}
{{- if .enabled }}
{{- $name := printf "%s-collector" (include "askgot.name" $) }}
{{- $labels := include "askgot.labels" (list $ "collector") }}
{{- $url := .url }}
{{- $authority := .caSecret }}
{{- if not $url }}
{{- if not $.Values.service.enabled }}
{{- fail "without the service, set collector.url" }}
{{- end }}
{{- $scheme := ternary "http" "https" $.Values.service.plainHttp }}
{{- $url = printf "%s://%s.%s.svc:%v" $scheme (include "askgot.name" $) $.Release.Namespace $.Values.service.port }}
{{- $authority = $authority | default $.Values.service.tlsSecret }}
{{- end }}
{{- /* It watches just what its role allows, so that no kind is a standing coverage gap. */}}
{{- $kinds := list "built-in" }}
{{- range .customGroups }}{{ $kinds = append $kinds (printf "*.%s" .) }}{{ end }}
{{- if .secrets }}{{ $kinds = append $kinds "secrets" }}{{ end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  # So that a change of values replaces a pod that cannot start.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "askgot.pod" (list $ .) | nindent 6 }}
      containers:
        - name: collector
          {{- include "askgot.container" (list $ .) | nindent 10 }}
          args:
            - watch
            - --state=/state/watch.json
            - {{ printf "--kinds=%s" (join "," $kinds) | quote }}
            {{- range .namespaces }}
            - {{ printf "--namespace=%v" . | quote }}
            {{- end }}
          env:
            - {name: ASKGOT_URL, value: {{ quote $url }}}
            - {name: ASKGOT_SOURCE, value: {{ quote .source }}}
            - {name: ASKGOT_TOKEN_FILE, value: /token/token}
            {{- if $authority }}
            - {name: ASKGOT_CA_FILE, value: /authority/ca.crt}
            {{- end }}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: token, mountPath: /token, readOnly: true}
            {{- if $authority }}
            - {name: authority, mountPath: /authority, readOnly: true}
            {{- end }}
      volumes:
        - name: token
          {{- if .audience }}
          projected:
            sources: [{serviceAccountToken: {audience: {{ quote .audience }}, path: token, expirationSeconds: 3600}}]
          {{- else }}
          secret: {secretName: {{ include "askgot.tokenSecret" $ | quote }}, defaultMode: 0440}
          {{- end }}
        {{- with $authority }}
        - name: authority
          secret:
            secretName: {{ quote . }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
  volumeClaimTemplates:
    {{- include "askgot.claim" (list $ "state" "1Gi") | nindent 4 }}
{{- end }}
{{- end }}
