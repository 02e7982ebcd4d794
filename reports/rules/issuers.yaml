# What the signed tokens of GitHub Actions, GitLab CI and Kubernetes service accounts say.

# Anyone can get a token from a public issuer, for any audience. So a rule must fix one of these claims, which name an
# owner, or end a pattern for it after a `/` or a `:`.
owners: [repository, repository_id, repository_owner, repository_owner_id, enterprise, enterprise_id,
  project_path, project_id, namespace_path, namespace_id]
# `sub` will do too. A pattern for it must name an owner after one of these.
subject_starts: ["repo:", "project_path:", "system:serviceaccount:"]

# Where each fact stands, as JSON pointers. The first that is there counts.
repository: [/repository, /project_path]
commit: [/sha]
run: [/run_id, /pipeline_id, /kubernetes.io/pod/name]
actor: [/actor, /user_login]
