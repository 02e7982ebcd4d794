image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullSecrets: []

# For all the chart's volumes. The cluster's default, if empty.
storageClass: ""

service:
  # Off, in a cluster that only sends to a service elsewhere.
  enabled: true
  # More than one needs Postgres and keySecret.
  replicas: 1
  type: ClusterIP
  port: 8420
  annotations: {}
  # A Secret with tls.crt and tls.key for RELEASE.NAMESPACE.svc, and the ca.crt that the collector is to trust.
  tlsSecret: ""
  # In place of tlsSecret, where a mesh or a proxy provides TLS.
  plainHttp: false
  # A Secret whose `url` is a postgres:// URL. Without it, the ledger is SQLite on a volume of sqliteSize.
  postgresSecret: ""
  sqliteSize: 20Gi
  # A Secret whose `askgot.key` is the ledger's key file. Without it, the first start makes one on a volume.
  keySecret: ""
  # Serve /metrics without a token. They name the sources.
  publicMetrics: false
  # The address by which people reach the service, such as https://askgot.example.com. Sign-in and notifications need it.
  publicUrl: ""
  oidc:
    issuer: ""
    clientId: ""
    # A Secret whose `secret` is the client's.
    clientSecret: ""
    scopes: [email, profile]
    nameClaim: email
    groupsClaim: groups
  # A Secret whose `receivers.yaml` says who is notified.
  notifySecret: ""
  # A Secret whose `secret` signs a forge's webhooks.
  webhookSecret: ""
  # Each as KEY=URL.
  witnesses: []
  # Let anyone who reaches the API server read the public keys of this cluster's service accounts, so that the service
  # can check their tokens.
  publishClusterKeys: false
  # More of `askgot serve`'s variables, such as ASKGOT_VERIFY_EVERY.
  env: {}
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

collector:
  enabled: true
  # The cluster's name in reports. Its audit log must come under the same name.
  source: default
  # A Secret whose `token` has the role relay. RELEASE-collector, if empty.
  tokenSecret: ""
  # In place of tokenSecret: show the pod's own service account token, made for this audience.
  audience: ""
  # A service elsewhere, and a Secret with the ca.crt to trust for it, unless a public authority signed.
  url: ""
  caSecret: ""
  # Watch only these namespaces, with rights only in them.
  namespaces: []
  # The API groups of the custom resources to watch, such as cert-manager.io.
  customGroups: []
  # Also read Secrets, to record which key changed. The ledger keeps only a digest of each value.
  secrets: false
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  tolerations: []
