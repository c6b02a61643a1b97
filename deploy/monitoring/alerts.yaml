groups:
  - name: vasculum
    rules:
      - alert: VasculumServiceDown
        expr: max by (job) (up{job=~"vasculum.*"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No replica of {{ $labels.job }} answers." }
      - alert: VasculumRequestsFail
        expr: sum by (job) (rate(vasculum_request_seconds_count{status="500"}[10m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.job }} answers with 500. Its log has the cause." }
      - alert: VasculumTurnsRequestsAway
        expr: |
          sum by (job) (rate(vasculum_request_seconds_count{status="503"}[5m]))
            / sum by (job) (rate(vasculum_request_seconds_count[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.job }} is overloaded, or something that it needs is away." }
      - alert: VasculumSearchIsSlow
        expr: |
          histogram_quantile(0.95, sum by (le) (rate(vasculum_request_seconds_bucket{route=~".*/similar"}[10m]))) > 1
        for: 15m
        labels: { severity: warning }
        annotations: { summary: One search in twenty takes over a second. }
      - alert: VasculumIndexIsBehind
        expr: min_over_time(vasculum_queue_depth{queue="index"}[15m]) > 100
        labels: { severity: warning }
        annotations: { summary: Changes have been waiting for the search index for 15 minutes. }
      - alert: VasculumReadingsAreDoubtful
        expr: |
          sum(increase(vasculum_fields_read_total{needs_review="yes"}[1h])) / sum(increase(vasculum_fields_read_total[1h])) > 0.8
            and sum(increase(vasculum_fields_read_total[1h])) > 1000
        labels: { severity: info }
        annotations: { summary: Four fields in five need review. Check the focus and resolution of the scans. }
