# Identities that name no one person. `*` stands for any text, and case is ignored. A policy adds to them with
# `machines`, and takes one back by listing it under `people`.

# What ticket systems write where nobody decided. Such a decision does not count.
placeholders: ["", "-", "--", "?", n/a, n.a., na, nil, nobody, none, "null", not applicable, not required, tbc, tbd,
  unassigned, unknown]

machines:
  # Bots and pipelines.
  ["*[bot]", "*-bot", "*_bot", "*_bot_*", "*-bot@*", bot, "bot-*", "bot@*", "noreply@*", "no-reply@*", ci, "ci-*", "ci@*",
  "*-ci", cd, "svc-*", "svc_*", "svc.*", "service-account*", "*.gserviceaccount.com", "argocd*", atlantis, "automation*",
  "azure-pipelines*", "buildkite*", "circleci*", "dependabot*", deploy, "deploy@*", deployer, flux, fluxcd,
  "github-actions*", "gitlab-ci*", "gitlab-runner*", "jenkins*", pipeline, "pipeline:*",
  "renovate*", spinnaker, "teamcity*", terraform,
  # Apps that review or merge. A forge's GraphQL API gives their logins without `[bot]`.
  "amazon-q-*", bors, bulldozer, "chatgpt-codex-*", "codacy*", codeclimate, "codecov*", coderabbitai, copilot, "copilot-*",
  cursor, "deepsource*", devin-ai-integration, ellipsis-dev, gemini-code-assist, gitstream-cm, graphite-app, greptile-apps,
  kodiakhq, mergify, "qodo-*", "sonarcloud*", "sonarqube*", sourcery-ai, "*-auto-approve*", "auto-approve*",
  auto, automatic, system, "system:*",
  # Accounts that several people share.
  admin, "admin@*", administrator, "administrator@*", "system admin*", sysadmin, "sysadmin@*", superuser,
  "service account*", "integration user*",
  anonymous, clusteradmin, cluster-admin, clusteruser, ec2-user, guest, "kube:admin",
  kube-admin, kubeadmin, kubecfg, kubernetes-admin, kubernetes-super-admin, masterclient, minikube-user, operator, root,
  runner, ubuntu, "arn:aws:iam::*:root",
  # The names that tools give every session of an AWS role.
  eksgettokenauth, "aws-go-sdk-*", "aws-sdk-*", "botocore-session-*", githubactions, "i-0*"]

# Two names may be one person's if they differ only in accents, order, initials, a middle name, or what follows.

# Words that mark a second account, or are a title.
fillers: [adm, admin, dr, ext, mr, mrs, ms, prof]
# Letters that a login spells otherwise.
spellings: [[ß, ss], [æ, a], [ø, o], [œ, o], [ł, l], [đ, d], [ı, i], [ae, a], [oe, o], [ue, u], [aa, a], ["'", ""], [’, ""]]
# Forms of one given name.
given_names: [[alexander, alexandra, alex, sasha], [andrew, andy, drew], [anthony, tony], [benjamin, ben],
  [catherine, katherine, kate, kathy, katie, cathy], [charles, charlie, chuck], [christopher, christine, christina, chris],
  [daniel, dan, danny], [david, dave], [deborah, deb, debbie], [edward, ed, eddie, ted], [elizabeth, liz, beth, betty],
  [gregory, greg], [james, jim, jimmy, jamie], [jeffrey, jeff], [jennifer, jen, jenny], [john, jack, johnny],
  [jonathan, jon], [joseph, joe], [joshua, josh], [kenneth, ken], [margaret, maggie, meg, peggy], [matthew, matt],
  [michael, mike, mick], [nicholas, nick], [patrick, patricia, pat], [peter, pete], [rebecca, becky],
  [richard, rich, rick, dick], [robert, rob, bob, bobby], [samuel, samantha, sam], [stephen, steven, steve], [susan, sue],
  [thomas, tom], [timothy, tim], [victoria, vicky], [william, will, bill, billy, liam]]
