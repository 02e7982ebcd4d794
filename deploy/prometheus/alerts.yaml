# For a scrape job named askgot. docs/operating.md says what to do in each case.
groups:
  - name: askgot
    rules:
      - alert: AskgotDown
        expr: absent(up{job="askgot"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers. An API server drops the audit events that it cannot deliver.
      - alert: AskgotCannotAppend
        expr: askgot_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot append. /readyz says why."
      - alert: AskgotLedgerDamaged
        expr: askgot_verify_ok == 0
        labels: {severity: critical}
        annotations:
          summary: The ledger does not verify. Run `askgot verify`.
      - alert: AskgotVerificationOverdue
        expr: time() - askgot_verify_timestamp_seconds > 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not verified the ledger for a day."
      # Leave out sources that are only imported, or report seldom, with {source!~"..."}.
      - alert: AskgotSourceSilent
        expr: min by (source) (askgot_source_silence_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} has sent nothing for ten minutes."
      - alert: AskgotBlind
        expr: max(askgot_open_findings{finding="coverage-gap"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A coverage gap goes on. Run `askgot report coverage`.
      - alert: AskgotUnreadableEvents
        # A counter is absent until its first event, which `increase` would miss.
        expr: >-
          increase(askgot_audit_events_skipped_total{reason="unreadable"}[15m]) > 0
          or (askgot_audit_events_skipped_total{reason="unreadable"} > 0
          unless askgot_audit_events_skipped_total{reason="unreadable"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: Audit events could not be read. Run `askgot report coverage`.
      - alert: AskgotOverloaded
        expr: sum(rate(askgot_http_requests_total{status=~"429|5.."}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests keep being answered with 429 or 5xx.
      - alert: AskgotWritesRefused
        expr: sum(rate(askgot_refusals_total[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A known token keeps trying what it may not. The service's log names it.
      - alert: AskgotUnknownTokens
        expr: sum(rate(askgot_anonymous_failures_total[5m])) > 0.02
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Requests keep coming with no valid token. A webhook without one loses its events.
      - alert: AskgotRequestsNotMet
        expr: max by (finding) (askgot_open_findings{finding=~"stuck|regressed|stale-status|hollow-ready"}) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} open: {{ $labels.finding }}. Run `askgot report findings`."
      # These end as they begin, so they are never among the open findings.
      - alert: AskgotControlBreached
        expr: >-
          sum by (finding) (increase(askgot_findings_total{finding=~"unapproved|self-approved|late-approval|freeze-breach|untested|ticket-reused|denied|foreign-status|rewritten|drift"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "New findings: {{ $labels.finding }}. The page of findings lists them."
      - alert: AskgotNotificationsWaiting
        expr: min by (receiver) (askgot_notifications_waiting) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.receiver }} is not taking notifications. The service's log says why."
      - alert: AskgotWitnessRefuses
        expr: max by (witness) (askgot_witness_refuses) == 1
        labels: {severity: critical}
        annotations:
          summary: "The ledger does not extend what {{ $labels.witness }} cosigned. It was rewritten or restored."
      - alert: AskgotWitnessSilent
        expr: time() - max by (witness) (askgot_witness_timestamp_seconds) > 3 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.witness }} has cosigned nothing for three hours."
