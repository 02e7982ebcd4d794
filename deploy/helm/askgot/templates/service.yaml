{{- with .Values.service }}
{{- if .enabled }}
{{- if eq (empty .tlsSecret) (not .plainHttp) }}
{{- fail "set either service.tlsSecret, or service.plainHttp where a mesh or a proxy provides TLS" }}
{{- end }}
{{- if and (gt (int .replicas) 1) (not (and .postgresSecret .keySecret)) }}
{{- fail "more than one replica needs service.postgresSecret and service.keySecret" }}
{{- end }}
{{- if and (or .oidc.issuer .notifySecret) (not .publicUrl) }}
{{- fail "sign-in and notifications need service.publicUrl" }}
{{- end }}
{{- if ne (empty .oidc.issuer) (empty .oidc.clientId) }}
{{- fail "set both service.oidc.issuer and service.oidc.clientId" }}
{{- end }}
{{- $secrets := dict "key" .keySecret "tls" .tlsSecret "oidc" .oidc.clientSecret "notify" .notifySecret "webhook" .webhookSecret }}
{{- $settings := dict
      "ASKGOT_PUBLIC_URL" .publicUrl
      "ASKGOT_WITNESS" (join "," .witnesses)
      "ASKGOT_NOTIFY" (and .notifySecret "/notify/receivers.yaml")
      "ASKGOT_WEBHOOK_SECRET_FILE" (and .webhookSecret "/webhook/secret") }}
{{- if .oidc.issuer }}
{{- $settings = merge $settings (dict
      "ASKGOT_OIDC_ISSUER" .oidc.issuer
      "ASKGOT_OIDC_CLIENT_ID" .oidc.clientId
      "ASKGOT_OIDC_SECRET_FILE" (and .oidc.clientSecret "/oidc/secret")
      "ASKGOT_OIDC_SCOPES" (join "," .oidc.scopes)
      "ASKGOT_OIDC_NAME_CLAIM" .oidc.nameClaim
      "ASKGOT_OIDC_GROUPS_CLAIM" .oidc.groupsClaim) }}
{{- end }}
{{- $labels := include "askgot.labels" (list $ "service") }}
{{- $scheme := ternary "HTTP" "HTTPS" .plainHttp }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "askgot.name" $ }}
  labels: {{- $labels | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  type: {{ .type }}
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: {{ lower $scheme }}, port: {{ .port }}, targetPort: api}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "askgot.name" $ }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .replicas }}
  serviceName: {{ include "askgot.name" $ }}
  # A replica that is not ready must not hold up the others.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "askgot.pod" (list $ .) | nindent 6 }}
      containers:
        - name: askgot
          {{- include "askgot.container" (list $ .) | nindent 10 }}
          {{- /* With both, the ledger has been made already, and a wrong URL must not start a second one. */}}
          args: [serve{{ if not (and .keySecret .postgresSecret) }}, --init{{ end }}]
          env:
            - {name: ASKGOT_LISTEN, value: "0.0.0.0:8420"}
            - name: ASKGOT_DB
              {{- if .postgresSecret }}
              valueFrom:
                secretKeyRef: {name: {{ quote .postgresSecret }}, key: url}
              {{- else }}
              value: /data/askgot.db
              {{- end }}
            - {name: ASKGOT_KEY_FILE, value: {{ if .keySecret }}/key{{ else }}/keys{{ end }}/askgot.key}
            - {name: ASKGOT_CHECKPOINT_FILE, value: /keys/askgot.newest}
            {{- if .plainHttp }}
            - {name: ASKGOT_PLAIN_HTTP, value: "true"}
            {{- else }}
            - {name: ASKGOT_TLS_CERT, value: /tls/tls.crt}
            - {name: ASKGOT_TLS_KEY, value: /tls/tls.key}
            {{- end }}
            {{- if .publicMetrics }}
            - {name: ASKGOT_PUBLIC_METRICS, value: "true"}
            {{- end }}
            {{- range $name, $value := $settings }}
            {{- if $value }}
            - {name: {{ $name }}, value: {{ quote $value }}}
            {{- end }}
            {{- end }}
            {{- range $name, $value := .env }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          ports:
            - {name: api, containerPort: 8420}
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          volumeMounts:
            - {name: keys, mountPath: /keys}
            - {name: scratch, mountPath: /tmp}
            {{- if not .postgresSecret }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- range $name, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $name }}, mountPath: /{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        # Long reports are sorted on disk.
        - {name: scratch, emptyDir: {}}
        {{- range $name, $secret := $secrets }}
        {{- if $secret }}
        - name: {{ $name }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
        {{- end }}
        {{- end }}
  volumeClaimTemplates:
    # Apart from the database, so that restoring that does not also roll back the checkpoint that shows the restore.
    {{- include "askgot.claim" (list $ "keys" "1Gi") | nindent 4 }}
    {{- if not .postgresSecret }}
    {{- include "askgot.claim" (list $ "data" .sqliteSize) | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
