# Who is who in a cluster. `*` stands for any text. A user name takes the first of `control_plane`, `nobody`, `people`
# and `services` that it matches. A name that matches none is a person's.

control_plane:
  - "system:apiserver"
  - "system:kube-controller-manager"
  - "system:kube-scheduler"
  - "system:cloud-controller-manager"
  - "system:addon-manager"
  - "system:kube-proxy"
  - aksService
  - hcpService
  - "system:node:*"
  # EKS's own users. An administrator can give any person a name that starts like these.
  - "eks:addon-manager"
  - "eks:authenticator"
  - "eks:az-poller"
  - "eks:certificate-controller"
  - "eks:cloud-controller-manager"
  - "eks:cluster-bootstrap"
  - "eks:cluster-event-watcher"
  - "eks:coredns-autoscaler"
  - "eks:extension-metrics-apiserver"
  - "eks:fargate-manager"
  - "eks:fargate-scheduler"
  - "eks:k8s-metrics"
  - "eks:kms-storage-migrator"
  - "eks:kube-proxy"
  - "eks:network-policy-controller"
  - "eks:network-webhooks"
  - "eks:node-manager"
  - "eks:nodewatcher"
  - "eks:pod-identity-mutating-webhook"
  - "eks:service-operations"
  - "eks:vpc-resource-controller"
  - k3s-cloud-controller-manager
  - rke2-cloud-controller-manager
  # The controller manager's service accounts. Others in kube-system, such as a dashboard's, are mere services.
  - "system:serviceaccount:kube-system:attachdetach-controller"
  - "system:serviceaccount:kube-system:bootstrap-signer"
  - "system:serviceaccount:kube-system:certificate-controller"
  - "system:serviceaccount:kube-system:cloud-node-controller"
  - "system:serviceaccount:kube-system:cloud-provider"
  - "system:serviceaccount:kube-system:clusterrole-aggregation-controller"
  - "system:serviceaccount:kube-system:cronjob-controller"
  - "system:serviceaccount:kube-system:daemon-set-controller"
  - "system:serviceaccount:kube-system:deployment-controller"
  - "system:serviceaccount:kube-system:device-taint-eviction-controller"
  - "system:serviceaccount:kube-system:disruption-controller"
  - "system:serviceaccount:kube-system:endpoint-controller"
  - "system:serviceaccount:kube-system:endpointslice-controller"
  - "system:serviceaccount:kube-system:endpointslicemirroring-controller"
  - "system:serviceaccount:kube-system:ephemeral-volume-controller"
  - "system:serviceaccount:kube-system:expand-controller"
  - "system:serviceaccount:kube-system:generic-garbage-collector"
  - "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
  - "system:serviceaccount:kube-system:job-controller"
  - "system:serviceaccount:kube-system:legacy-service-account-token-cleaner"
  - "system:serviceaccount:kube-system:namespace-controller"
  - "system:serviceaccount:kube-system:node-controller"
  - "system:serviceaccount:kube-system:persistent-volume-binder"
  - "system:serviceaccount:kube-system:pod-garbage-collector"
  - "system:serviceaccount:kube-system:pv-protection-controller"
  - "system:serviceaccount:kube-system:pvc-protection-controller"
  - "system:serviceaccount:kube-system:replicaset-controller"
  - "system:serviceaccount:kube-system:replication-controller"
  - "system:serviceaccount:kube-system:resource-claim-controller"
  - "system:serviceaccount:kube-system:resourcequota-controller"
  - "system:serviceaccount:kube-system:root-ca-cert-publisher"
  - "system:serviceaccount:kube-system:route-controller"
  - "system:serviceaccount:kube-system:selinux-warning-controller"
  - "system:serviceaccount:kube-system:service-account-controller"
  - "system:serviceaccount:kube-system:service-cidrs-controller"
  - "system:serviceaccount:kube-system:service-controller"
  - "system:serviceaccount:kube-system:statefulset-controller"
  - "system:serviceaccount:kube-system:token-cleaner"
  - "system:serviceaccount:kube-system:ttl-after-finished-controller"
  - "system:serviceaccount:kube-system:ttl-controller"
  - "system:serviceaccount:kube-system:validatingadmissionpolicy-status-controller"
  - "system:serviceaccount:kube-system:volumeattributesclass-protection-controller"

nobody: ["", "system:anonymous", "system:unsecured"]

people: ["system:admin"]

services: ["system:*", "*.gserviceaccount.com"]

# The control plane's changes are noise, except for those of these identities, which alter who may do what.
never_noise: ["system:serviceaccount:kube-system:clusterrole-aggregation-controller"]

# The control plane's names in `metadata.managedFields`.
control_plane_managers:
  - kube-apiserver
  - kube-controller-manager
  - kube-scheduler
  - kubelet
  - k3s

# The names under which Argo CD writes. Before 3.0 only these tell its objects from a chart's, which have the same label.
argo_cd: ["system:serviceaccount:*application-controller", "system:serviceaccount:*:argocd-manager", argocd-controller]

# Whose status counts, where the policy does not say. The control plane reports on every kind, and any service on
# custom kinds. Each entry lets services report on built-in kinds too. A policy adds to them with `more_reporters`.
#
# An entry with `parts` admits a write only if it changes nothing else. A part is a field of the status, or
# `conditions/TYPE`. Only such an entry can admit people. The conditions that a pod names as readiness gates may be set
# by any service.
reporters:
  # Add-ons run load balancers and volumes, which have no reporter in the control plane.
  - kinds: [Service, Ingress]
    identities: ["*"]
  - kinds: [PersistentVolumeClaim, PersistentVolume, VolumeAttachment]
    identities: ["system:serviceaccount:kube-system:*"]
  # Storage drivers are installed in a namespace of their own.
  - kinds: [PersistentVolumeClaim, PersistentVolume, VolumeAttachment]
    identities: ["*csi*", "*-resizer*", "*-attacher*", "*-provisioner*", "*:longhorn-*", "*:openebs*", "*:portworx*",
      "*:topolvm-*", "*:trident*"]
  # Managed control planes run controllers under names of their own. Only a cluster can issue such a name.
  - kinds: ["*"]
    identities: ["system:*"]
    except: ["system:serviceaccount:*", "system:bootstrap:*"]
  # Network plugins and problem detectors keep conditions on a node, beside the kubelet's.
  - kinds: [Node]
    identities: ["*"]
    parts: [conditions/*]
    except_parts: [conditions/Ready, conditions/MemoryPressure, conditions/DiskPressure, conditions/PIDPressure]
  # Schedulers and autoscalers other than the built-in ones.
  - kinds: [Pod]
    identities: ["*"]
    parts: [conditions/PodScheduled, conditions/DisruptionTarget, nominatedNodeName]
  - kinds: [CertificateSigningRequest]
    identities: ["*"]
    parts: [conditions/Approved, conditions/Denied]
    people_too: true
  - kinds: [CertificateSigningRequest]
    identities: ["*"]
    parts: [certificate, conditions/Failed]
  # Argo Rollouts takes a person's abort, retry and promotion as patches of the status.
  - kinds: [Rollout]
    identities: ["*"]
    parts: [abort, abortedAt, promoteFull, pauseConditions, controllerPause, currentStepIndex]
    people_too: true
