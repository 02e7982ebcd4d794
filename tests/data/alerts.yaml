# Cases for `promtool test rules`.
rule_files: [../../deploy/prometheus/alerts.yaml]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - {series: 'up{job="askgot"}', values: 1x60}
      - {series: askgot_ready, values: 1x60}
      - {series: askgot_verify_ok, values: 1x60}
      - {series: askgot_verify_timestamp_seconds, values: 0x60}
      - {series: 'askgot_source_silence_seconds{source="a"}', values: 70x60}
      - {series: 'askgot_open_findings{finding="coverage-gap"}', values: 0x60}
      - {series: 'askgot_open_findings{finding="denied"}', values: 3x60}
      - {series: 'askgot_audit_events_skipped_total{reason="unreadable"}', values: 2x60}
      - {series: 'askgot_http_requests_total{status="200"}', values: 0+900x60}
      - {series: askgot_refusals_total, values: 4x60}
      - {series: askgot_anonymous_failures_total, values: 9x60}
      - {series: 'askgot_findings_total{finding="unapproved"}', values: 5x60}
      - {series: 'askgot_notifications_waiting{receiver="a"}', values: 0x60}
      - {series: 'askgot_witness_refuses{witness="a"}', values: 0x60}
      - {series: 'askgot_witness_timestamp_seconds{witness="a"}', values: 0+60x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 50m, exp_samples: []}
  - name: all is wrong
    interval: 1m
    input_series:
      - {series: 'up{job="askgot"}', values: 0x60}
      - {series: askgot_ready, values: 0x60}
      - {series: askgot_verify_ok, values: 0x60}
      - {series: askgot_verify_timestamp_seconds, values: -90000x60}
      - {series: 'askgot_source_silence_seconds{source="a"}', values: 0+60x60}
      - {series: 'askgot_open_findings{finding="coverage-gap"}', values: 1x60}
      - {series: 'askgot_open_findings{finding="stuck"}', values: 1x60}
      - {series: 'askgot_audit_events_skipped_total{reason="unreadable"}', values: _x45 1x15}
      - {series: 'askgot_http_requests_total{status="503"}', values: 0+60x60}
      - {series: askgot_refusals_total, values: 0+1x60}
      - {series: askgot_anonymous_failures_total, values: 0+6x60}
      - {series: 'askgot_findings_total{finding="unapproved"}', values: 0x45 1x15}
      - {series: 'askgot_notifications_waiting{receiver="a"}', values: 3x60}
      - {series: 'askgot_witness_refuses{witness="a"}', values: 1x60}
      - {series: 'askgot_witness_timestamp_seconds{witness="a"}', values: -90000x60}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 50m
        exp_samples: [{labels: "{}", value: 15}]
