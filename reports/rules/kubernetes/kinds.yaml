# The kinds that Kubernetes ships. An audit event with no body gives only the plural, which is matched against these.
built_in:
  - APIService
  - CSIDriver
  - CSINode
  - CSIStorageCapacity
  - CertificateSigningRequest
  - ClusterRole
  - ClusterRoleBinding
  - ClusterTrustBundle
  - ConfigMap
  - ControllerRevision
  - CronJob
  - CustomResourceDefinition
  - DaemonSet
  - Deployment
  - DeviceClass
  - EndpointSlice
  - Endpoints
  - FlowSchema
  - HorizontalPodAutoscaler
  - IPAddress
  - Ingress
  - IngressClass
  - Job
  - Lease
  - LimitRange
  - MutatingAdmissionPolicy
  - MutatingAdmissionPolicyBinding
  - MutatingWebhookConfiguration
  - Namespace
  - NetworkPolicy
  - Node
  - PersistentVolume
  - PersistentVolumeClaim
  - Pod
  - PodDisruptionBudget
  - PodTemplate
  - PriorityClass
  - PriorityLevelConfiguration
  - ReplicaSet
  - ReplicationController
  - ResourceClaim
  - ResourceClaimTemplate
  - ResourceQuota
  - ResourceSlice
  - Role
  - RoleBinding
  - RuntimeClass
  - Secret
  - Service
  - ServiceAccount
  - ServiceCIDR
  - StatefulSet
  - StorageClass
  - ValidatingAdmissionPolicy
  - ValidatingAdmissionPolicyBinding
  - ValidatingWebhookConfiguration
  - VolumeAttachment
  - VolumeAttributesClass

# Owners whose objects the control plane makes, so that no other service is taken for their controller.
built_in_owners: [ReplicaSet, Deployment, StatefulSet, DaemonSet, Job, CronJob]

# Labels and annotations with these prefixes are stamped by controllers and tools, and ask for nothing.
stamped_prefixes:
  - kubectl.kubernetes.io/last-applied-configuration
  - deployment.kubernetes.io/
  - deprecated.daemonset.template.generation
  - autoscaling.alpha.kubernetes.io/conditions
  - autoscaling.alpha.kubernetes.io/current-metrics
  - pv.kubernetes.io/
  - volume.beta.kubernetes.io/storage-provisioner
  - volume.kubernetes.io/
  - volumes.kubernetes.io/
  - endpoints.kubernetes.io/
  - control-plane.alpha.kubernetes.io/leader
  - node.alpha.kubernetes.io/ttl
  - batch.kubernetes.io/job-tracking
  - kubernetes.io/legacy-token-last-used

# An edit of these annotations and fields only prompts a controller to act, so a person who makes it causes no drift.
prompts:
  - kubectl.kubernetes.io/restartedAt
  - reconcile.fluxcd.io/requestedAt
  - reconcile.fluxcd.io/forceAt
  - reconcile.fluxcd.io/resetAt
  - force-sync
  - argocd.argoproj.io/refresh
  - operation

# No controller reports on these custom kinds while this field of the spec has this value, so storing one is its whole
# effect.
stored_when:
  - {group: source.toolkit.fluxcd.io, kind: HelmRepository, field: type, value: oci}
