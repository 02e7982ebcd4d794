# A request names the commit MERGE. Each case has what a forge says of it, and the authorisation that follows.
# HEAD is the pull request's last commit, OLD an earlier one, and AT a time before the request. Model-labelled.
github: &github {number: 1, html_url: "https://git.example.com/pull/1", user: {login: ann}, head: {sha: HEAD}, base: {},
  merged_at: AT, merge_commit_sha: MERGE}
approval: &approval {id: 7, user: {login: lead}, state: APPROVED, commit_id: HEAD, submitted_at: AT}
gh: &gh {number: 1, url: "https://git.example.com/pull/1", author: {login: ann}, headRefOid: HEAD, mergeCommit: {oid: MERGE},
  mergedAt: AT}
gitlab: &gitlab {iid: 1, web_url: "https://git.example.com/merge_requests/1", source_branch: work, author: {username: ann},
  sha: HEAD, state: merged, merged_at: AT, squash_commit_sha: MERGE}
event: &event {url: "https://git.example.com/merge_requests/1", last_commit: {id: HEAD}, updated_at: AT, actioned_at: AT}

cases:
  - {about: an approval of the head, expect: pass, documents: [{<<: *github, reviews: [*approval]}]}
  - about: reviews saved apart from their pull request
    expect: pass
    documents: [*github, {<<: *approval, pull_request_url: x, html_url: "https://git.example.com/pull/1#review-7"}]
  - {about: an approval of an earlier commit, expect: fail, documents: [{<<: *github, reviews: [{<<: *approval, commit_id: OLD}]}]}
  - {about: a comment, expect: fail, documents: [{<<: *github, reviews: [{<<: *approval, state: COMMENTED}]}]}
  - {about: the opener's own approval, expect: fail, documents: [{<<: *github, reviews: [{<<: *approval, user: {login: ann}}]}]}
  - about: GitHub's dismissal, saved later
    expect: fail
    documents: [{<<: *github, reviews: [*approval]}, {<<: *github, reviews: [{<<: *approval, state: DISMISSED}]}]
  - {about: Gitea's dismissal, expect: fail, documents: [{<<: *github, reviews: [{<<: *approval, dismissed: true}]}]}
  - about: changes requested by another reviewer
    expect: fail
    documents: [{<<: *github, reviews: [*approval, {<<: *approval, id: 8, user: {login: bob}, state: CHANGES_REQUESTED}]}]
  - about: the test merge of a pull request that is still open
    expect: fail
    documents: [{<<: *github, merged_at: null, created_at: AT, reviews: [*approval]}]
  - about: gh's list
    expect: pass
    documents: [{<<: *gh, reviews: [{id: R, author: {login: lead}, state: APPROVED, submittedAt: AT, commit: {oid: HEAD}}]}]
  - about: gh's list, with a commit by the reviewer
    expect: fail
    documents:
      - {<<: *gh, commits: [{authors: [{login: lead}]}],
         reviews: [{id: R, author: {login: lead}, state: APPROVED, submittedAt: AT, commit: {oid: HEAD}}]}
  - about: an old gh, which does not say what was approved
    expect: unknown
    documents: [{<<: *gh, reviews: [{id: R, author: {login: lead}, state: APPROVED, submittedAt: AT}]}]
  - {about: GitLab's list names no commit, expect: unknown, documents: [{<<: *gitlab, approved_by: [{user: {username: lead}}]}]}
  - about: GitLab's list, where a push resets approvals
    expect: pass
    documents: [{<<: *gitlab, reset_approvals_on_push: true, approved_by: [{user: {username: lead}}]}]
  - {about: GitLab's `approved` with nobody, expect: fail, documents: [{<<: *gitlab, approved: true, approved_by: []}]}
  - about: GitLab's event of an approval
    expect: pass
    documents: [*gitlab, &approved {object_kind: merge_request, user: {username: lead}, object_attributes: {<<: *event, action: approved}}]
  - about: GitLab's event that takes it back
    expect: fail
    documents: [*gitlab, *approved, {<<: *approved, object_attributes: {<<: *event, action: unapproved}}]
