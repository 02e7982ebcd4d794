# Approvals, independence, timing and freezes.

- name: a-change-needs-approval-only-where-the-policy-says-1
  files:
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: ''}]

- name: a-change-needs-approval-only-where-the-policy-says-2
  files:
    policy.yaml: |
      resources: [{namespace: prod, approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: ''}]

- name: a-change-needs-approval-only-where-the-policy-says-3
  files:
    policy.yaml: |
      resources: [{approvals: 1, exempt: ada}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: ''}]

- name: a-change-needs-approval-only-where-the-policy-says-4
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail}]

- name: a-change-needs-approval-only-where-the-policy-says-5
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-2","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail}]

- name: a-change-needs-approval-only-where-the-policy-says-6
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"chg-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass}]

- name: only-standing-approvals-of-enough-listed-people-count-1
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:10:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:20:00Z","decision":"rejected","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail, authorisation_detail: 'rejected in record 6'}]

- name: only-standing-approvals-of-enough-listed-people-count-2
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:10:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"cy","at":"2026-01-05T00:20:00Z","decision":"rejected","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail, authorisation_detail: 'rejected in record 6'}]

- name: only-standing-approvals-of-enough-listed-people-count-3
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:10:00Z","decision":"rejected","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:20:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass}]

- name: only-standing-approvals-of-enough-listed-people-count-4
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:10:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T01:30:00Z","decision":"rejected","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass}]

- name: only-standing-approvals-of-enough-listed-people-count-5
  files:
    policy.yaml: |
      {people: {bo: [bo, bo-admin]}, resources: [{approvals: 2, approvers: [bo, cy], approval_lasts: 45m}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo-admin","at":"2026-01-05T00:20:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"cy","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass}]

- name: only-standing-approvals-of-enough-listed-people-count-6
  files:
    policy.yaml: |
      {people: {bo: [bo, bo-admin]}, resources: [{approvals: 2, approvers: [bo, cy], approval_lasts: 45m}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo-admin","at":"2026-01-05T00:20:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail}]

- name: only-standing-approvals-of-enough-listed-people-count-7
  files:
    policy.yaml: |
      {people: {bo: [bo, bo-admin]}, resources: [{approvals: 2, approvers: [bo, cy], approval_lasts: 45m}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:20:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"di","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail, authorisation_detail: {has: 'no listed approver'}}]

- name: only-standing-approvals-of-enough-listed-people-count-8
  files:
    policy.yaml: |
      {people: {bo: [bo, bo-admin]}, resources: [{approvals: 2, approvers: [bo, cy], approval_lasts: 45m}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:10:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"cy","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail, authorisation_detail: {has: 'older than 45m'}}]

- name: nobody-approves-their-own-change-under-another-name-1
  files:
    policy.yaml: |
      {people: {Ada: [ada, a.l@example.com]}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"A.L@example.com","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: self-approved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: fail, test_in_time: pass, test_outside_freeze: '', authorisation: fail}]

- name: nobody-approves-their-own-change-under-another-name-2
  files:
    policy.yaml: |
      {people: {Ada: [ada, a.l@example.com]}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"ada","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:40:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass}]

- name: nobody-approves-their-own-change-under-another-name-3
  files:
    policy.yaml: |
      {people: {Ada: [ada, a.l@example.com]}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ci","at":"2026-01-05T01:00:00Z","on_behalf_of":"a.l@example.com","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"ada","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: self-approved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: fail, test_in_time: pass, test_outside_freeze: '', authorisation: fail}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-1
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T01:01:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: late-approval}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: fail, test_outside_freeze: '', authorisation: fail, authorisation_detail: 'approved 1m too late, in record 5'}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-2
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"ada","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T01:01:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: late-approval}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: fail, test_outside_freeze: '', authorisation: fail}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-3
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T01:00:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass, authorisation_detail: {has: 'that date is only its source'}}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-4
  files:
    policy.yaml: |
      {emergency: {tickets: CHG-1, approve_within: 1h}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T02:00:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass, authorisation_detail: {has: 'that date is only its source'}}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-5
  files:
    policy.yaml: |
      {emergency: {tickets: CHG-1, approve_within: 1h}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T02:01:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: late-approval}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: fail, test_outside_freeze: '', authorisation: fail, authorisation_detail: {has: 'approved 1m too late, in record 5'}}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-6
  files:
    policy.yaml: |
      {emergency: {tickets: CHG-1, approve_within: 1h}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: unapproved}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: fail, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: fail}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-7
  files:
    policy.yaml: |
      {emergency: {tickets: CHG-1, approve_within: 24h}, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: unknown, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: unknown}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-8
  files:
    policy.yaml: |
      resources: [{approvals: 1, approve_before: effect}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T01:04:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"status","kind":"App","name":"a","author":"status","at":"2026-01-05T01:05:00Z","status":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: pass, authorisation_detail: {has: 'that date is only its source'}}]

- name: an-approval-after-the-change-is-late-unless-the-policy-allows-that-9
  files:
    policy.yaml: |
      resources: [{approvals: 1, approve_before: effect}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T01:06:00Z","decision":"approved","ticket":"CHG-1"}
      {"type":"status","kind":"App","name":"a","author":"status","at":"2026-01-05T01:05:00Z","status":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: late-approval}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: pass, test_in_time: fail, test_outside_freeze: '', authorisation: fail, authorisation_detail: 'approved 1m too late, in record 5'}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-1
  files:
    policy.yaml: |
      freezes: [{reason: Audit, from: 2026-01-05, to: 2026-01-06}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: freeze-breach}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: fail, authorisation: fail, authorisation_detail: 'made during a freeze: Audit'}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-2
  files:
    policy.yaml: |
      freezes: [{reason: Audit, from: 2026-01-04, to: '2026-01-05T01:00:00Z'}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: pass, authorisation: pass}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-3
  files:
    policy.yaml: |
      freezes: [{reason: Audit, from: 2026-01-05, namespace: prod}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: ''}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-4
  files:
    policy.yaml: |
      freezes: [{reason: Audit, days: [sunday], tz: America/New_York}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: freeze-breach}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: fail, authorisation: fail, authorisation_detail: 'made during a freeze: Audit'}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-5
  files:
    policy.yaml: |
      freezes: [{reason: Audit, days: [sunday]}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: pass, authorisation: pass}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-6
  files:
    policy.yaml: |
      freezes: [{reason: Audit, from: 2026-01-06}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: pass, authorisation: pass, authorisation_detail: {has: 'that date is only its source'}}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-7
  files:
    policy.yaml: |
      emergency: {tickets: INC-*, during_freeze: true}
      freezes: [{reason: Audit, from: 2026-01-05}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"INC-7","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: pass, authorisation: pass}]

- name: a-freeze-has-bounds-days-a-zone-and-a-scope-8
  files:
    policy.yaml: |
      emergency: {tickets: INC-*, during_freeze: true}
      freezes: [{reason: Audit, from: 2026-01-05}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{finding: freeze-breach}]
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: '', test_independent: '', test_in_time: '', test_outside_freeze: fail, authorisation: fail, authorisation_detail: 'made during a freeze: Audit'}]

- name: what-is-unknown-never-passes-1
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: erase author --by bo --reason 'asked to' --yes
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: unknown, test_independent: '', test_in_time: '', test_outside_freeze: '', authorisation: unknown}]
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{started_at: '2026-01-05T00:30:00.000000Z', finding: erased}]

- name: what-is-unknown-never-passes-2
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"sec","at":"2026-01-05T00:20:00Z","decision":"rejected","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: erase author --by sec --reason 'asked to' --yes
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: unknown, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: unknown}]

- name: what-is-unknown-never-passes-3
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"approval","author":"sec","at":"2026-01-05T00:20:00Z","decision":"rejected","ticket":"CHG-1"}
      {"type":"approval","author":"bo","at":"2026-01-05T00:30:00Z","decision":"approved","ticket":"CHG-1"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: erase body --by sec --reason 'asked to' --yes
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: unknown, test_independent: pass, test_in_time: pass, test_outside_freeze: '', authorisation: unknown}]

- name: what-is-unknown-never-passes-4
  files:
    policy.yaml: |
      {tickets: CHG-*, resources: [{approvals: 1}]}
    in.jsonl: |
      {"type":"approval","author":"bo","at":"2026-01-05T00:00:00Z","decision":"approved","ticket":"CHG-1"}
    in-2.jsonl: |
      {"apiVersion":"audit.k8s.io/v1","kind":"Event","auditID":"\"ConfigMap\"-0","level":"RequestResponse","objectRef":{"apiGroup":"","apiVersion":"v1","name":"it","namespace":"shop","resource":"configmaps","subresource":""},"requestReceivedTimestamp":"2026-01-05T00:00:00.000000Z","requestURI":"/","responseObject":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"annotations":{"kubernetes.io/change-cause":"Fix CHG-1."},"generation":1,"name":"it","namespace":"shop","resourceVersion":"1","uid":"uid-ConfigMap"},"spec":{},"status":null},"responseStatus":{"code":201},"stage":"ResponseComplete","stageTimestamp":"2026-01-05T00:00:00.000000Z","user":{"username":"system:serviceaccount:ops:operator"},"verb":"create"}
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: import in-2.jsonl
    - run: report findings --at 2026-01-05T12:00:00Z
      count: 0
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 1
      rows: [{test_approved: pass, test_independent: unknown, test_in_time: pass, test_outside_freeze: '', authorisation: unknown}]

- name: approvals-come-from-an-export-and-the-unachieved-are-listed
  files:
    policy.yaml: |
      resources: [{approvals: 1}]
    in.jsonl: |
      {"type":"spec","kind":"App","name":"a","author":"ada","at":"2026-01-05T01:00:00Z","ticket":"CHG-1","spec":{"v":1}}
      {"type":"status","kind":"App","name":"a","author":"status","at":"2026-01-05T01:02:00Z","status":{"v":1}}
      {"type":"spec","kind":"App","name":"b","author":"ada","at":"2026-01-05T01:01:00Z","ticket":"CHG-2","spec":{"v":1}}
    export.csv: "Number;Short description;Approver;State;Approved on\r\nCHG-1;Grow it;bo;Approved;2026-01-05T00:01:00Z\r\nCHG-2;Grow it;bo;Approved;2026-01-05T00:02:00Z\r\nCHG-3;Grow it;bo;Approved;2026-01-05T00:03:00Z\r\n"
  steps:
    - run: policy apply policy.yaml
    - run: import in.jsonl
    - run: import export.csv
    - run: report changes --at 2026-01-05T12:00:00Z
      count: 2
      rows:
        - {requested_at: '2026-01-05T01:00:00.000000Z', authorisation: pass}
        - {requested_at: '2026-01-05T01:01:00.000000Z', authorisation: pass}
    - run: report approvals --at 2026-01-05T12:00:00Z
      count: 3
      rows:
        - {ticket: CHG-1, outcome: achieved, never_achieved: 'false'}
        - {ticket: CHG-2, outcome: unverified, never_achieved: 'true'}
        - {ticket: CHG-3, outcome: unused, never_achieved: 'true'}
    - run: report approvals --name b
      count: 1
      rows: [{ticket: CHG-2}]
