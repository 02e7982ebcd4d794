- name: a-failure-and-its-recovery-each-have-a-row
  about: A change that failed for a while is no routine change, and both ends of the failure stand at their own times.
  files:
    in.jsonl: |
      {"type":"spec","kind":"Queue","name":"mail","author":"kim","at":"2026-03-02T09:00:00Z","spec":{"replicas":2}}
      {"type":"status","kind":"Queue","name":"mail","author":"agent","at":"2026-03-02T09:05:00Z","status":{"phase":"failed","message":"no capacity"}}
      {"type":"status","kind":"Queue","name":"mail","author":"agent","at":"2026-03-02T11:05:00Z","status":{"phase":"active","replicas":2}}
  steps:
    - run: import in.jsonl
    - run: report incident --from '2026-03-02 09:00' --to '2026-03-02 12:00'
      rows:
        - {sort: change, at: {has: "09:00:00"}, event: {has: "Failed at 09:05:00. Took effect at 11:05:00"}}
        - {sort: failed, at: {has: "09:05:00"}, event: {has: no capacity}, actor: kim}
        - {sort: recovered, at: {has: "11:05:00"}, event: {has: failing for 2h}}
    - run: report incident --from '2026-03-02 11:00' --to '2026-03-02 12:00'
      rows: [{sort: already-open, event: {has: had failed}}, {sort: recovered}]
      no_rows: [{sort: failed}]

- name: hiding-people-leaves-resources-their-names
  about: Only a whole mail address is taken out of a resource's name.
  files:
    in.jsonl: |
      {"type":"spec","kind":"Queue","namespace":"billing","name":"billing-out","author":"billing","at":"2026-03-02T09:00:00Z","spec":{"size":1}}
      {"type":"spec","kind":"Mailbox","name":"kim@example.com","author":"kim@example.com","at":"2026-03-02T09:01:00Z","spec":{"size":1}}
  steps:
    - run: import in.jsonl
    - run: report incident --around '2026-03-02 09:00' --anonymous
      rows:
        - {namespace: billing, name: billing-out, event: {has: Person 1 created Queue billing/billing-out}}
        - {name: Person 2, event: {has: Person 2 created Mailbox Person 2}}
