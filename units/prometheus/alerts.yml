# fuzzpipe-metrics(7) says what to do about each alert. No rule names a job, so any scrape of
# node_exporter will do.
groups:
  # Each compares a lasting count with the last that Prometheus saw of it a while ago. Unlike
  # increase(), that notices what happened while Prometheus was down. Where it saw none, the second
  # half of the rule decides, and would rather tell twice than never.
  - name: fuzzpipe-failures
    rules:
      # Until it is triaged, an artifact of an ignored bug looks like any other. So for a target
      # that has such a bug, only NewBugFound speaks.
      - alert: NewCrashFound
        expr: |
          (
            fuzz_crash_total{kind!="slow"} > last_over_time(fuzz_crash_total[1d] offset 15m)
            or (
              time() - fuzz_last_crash_timestamp_seconds{kind!="slow"} < 7 * 86400
              unless last_over_time(fuzz_crash_total[1d] offset 15m)
            )
          ) unless on (instance, target) fuzz_bugs{status="ignored"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} has a new {{ $labels.kind }}; see fuzzctl crashes"

      - alert: NewBugFound
        expr: |
          (
            fuzz_last_bug_timestamp_seconds > last_over_time(fuzz_last_bug_timestamp_seconds[1d] offset 15m)
            or (
              time() - fuzz_last_bug_timestamp_seconds < 7 * 86400
              unless last_over_time(fuzz_last_bug_timestamp_seconds[1d] offset 15m)
            )
          )
          and on (instance, target) fuzz_bugs{status="ignored"} > 0
          and on (instance, target) fuzz_bugs{status="new"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} has a new bug, or a regression; see fuzzctl bugs"

      - alert: CampaignCrashed
        expr: |
          (
            fuzz_restarts_total > last_over_time(fuzz_restarts_total[1d] offset 15m)
            or (
              fuzz_restarts_total > 0
              and on (instance, target) fuzz_campaign_state
              unless last_over_time(fuzz_restarts_total[1d] offset 15m)
            )
          ) unless on (instance, target) fuzz_bugs{status="ignored"} > 0
        labels: {severity: warning}
        annotations:
          summary: "The engine of {{ $labels.target }} crashed and was restarted; see fuzzctl logs"

      - alert: CampaignFailed
        expr: |
          fuzz_campaigns_failed_total > last_over_time(fuzz_campaigns_failed_total[1d] offset 1h)
          or (
            time() - fuzz_last_failure_timestamp_seconds < 7 * 86400
            unless last_over_time(fuzz_campaigns_failed_total[1d] offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: "A campaign of {{ $labels.target }} failed; see fuzzctl history"

      - alert: BuildFailed
        expr: fuzz_build_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "The update of {{ $labels.target }} failed{{ with $labels.variant }} for the variant {{ . }}{{ else }}, so its last good build runs on{{ end }}; see fuzzctl update"

  - name: fuzzpipe-campaigns
    rules:
      # The rate is absent between attempts. A restart is bridged, and over a longer wait the
      # campaign's average stands in, so that short slices add up. It also does for the turns of a
      # variant that is slower than the target's cheapest.
      - alert: LowExecRate
        expr: |
          (
            last_over_time(fuzz_exec_per_second[2m]) and fuzz_executions_total
            unless max_over_time(fuzz_secondary_variant[2m]) == 1
            or fuzz_executions_total / (fuzz_run_seconds_total > 5 * 60)
          ) < 100
          unless ignoring (state) fuzz_campaign_state{state="paused"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} runs {{ $value | humanize }} executions a second"

      # A process that slows down also falls silent, so its last, fast rate stands until it is
      # restarted, and the next one starts fast again. Only the count that it gives on its way out
      # tells. So this is taken just after the count has moved, when it is up to date.
      - record: campaign:fuzz_counted_to_reported_rate:ratio15m
        expr: |
          increase(fuzz_executions_total[15m])
          / (increase(fuzz_run_seconds_total[15m]) > 8 * 60)
          / (quantile_over_time(0.5, fuzz_exec_per_second[15m]) > 0)
          and changes(fuzz_executions_total[1m]) > 0

      - alert: ExecRateCollapsed
        expr: last_over_time(campaign:fuzz_counted_to_reported_rate:ratio15m[15m]) < 0.1 and fuzz_executions_total
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} slowed down: it did {{ $value | humanizePercentage }} of what its rate promised"

      # The engine's own limit lies under the kernel's, and so is the one that is reached.
      - alert: HighMemoryUsage
        expr: fuzz_memory_bytes / (fuzz_rss_limit_bytes > 0 or fuzz_memory_limit_bytes > 0) > 0.9
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} uses {{ $value | humanizePercentage }} of its memory"

      # An hour of fuzzing with no find; the longer window is for campaigns that mostly wait their
      # turn, and the last line for fuzzlog2prom used alone. The corpus's size would not do, as it
      # dips and grows back at a restart.
      - alert: CorpusStalled
        expr: |
          (
            increase(fuzz_run_seconds_total[2h]) > 3600
            unless time() - fuzz_last_find_timestamp_seconds < 2 * 3600
            or increase(fuzz_run_seconds_total[2d]) > 3600
            unless time() - fuzz_last_find_timestamp_seconds < 2 * 86400
          ) and fuzz_run_seconds_total
          or time() - fuzz_last_find_timestamp_seconds{campaign_id=""} > 2 * 3600
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.target }} has fuzzed for over an hour and added nothing to its corpus"

      - alert: EngineSilent
        expr: |
          fuzz_campaign_state{state="running"} == 1
          unless ignoring (state) time() - fuzz_last_status_timestamp_seconds < 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No status line has come from {{ $labels.target }}, so its numbers are stale"

      - alert: ModulesSilent
        expr: fuzz_module_problem == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.target }} compares nothing, or one of its modules has stopped answering; see fuzzctl status"

      - alert: VariantLeftOut
        expr: fuzz_variant_problem == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} goes on without one of its variants; see fuzzctl status"

      # With a small share a campaign may wait for days. It is overdue once the share has come to an hour.
      - alert: QueueStarved
        expr: |
          time() - fuzz_campaign_state_timestamp_seconds > 12 * 3600
          and ignoring (state) fuzz_campaign_state{state="queued"} == 1
          unless (time() - fuzz_campaign_state_timestamp_seconds) * (fuzz_cpu_share_ratio > 0) < 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} has waited for {{ $value | humanizeDuration }}; see fuzzctl status"

  - name: fuzzpipe-host
    rules:
      # With no live campaign nothing writes the file, and its age means nothing.
      - alert: MetricsStale
        expr: time() - fuzz_export_timestamp_seconds > 2 * 60 and on (instance) fuzz_campaign_state
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The metrics of live campaigns are {{ $value | humanizeDuration }} old"

      - alert: MetricsMissing
        expr: last_over_time(fuzz_export_timestamp_seconds[1d]) unless fuzz_export_timestamp_seconds
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "fuzzpipe's metrics are gone, so no other alert can fire; check node_exporter"

      - alert: QueueStuck
        expr: |
          sum without (target, campaign_id, state) (fuzz_campaign_state{state="queued"}) > 0
          unless on (instance) fuzz_campaign_state{state!="queued"} == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Nothing runs, with {{ $value }} in the queue; see fuzzctl status"

      - alert: Trouble
        expr: fuzz_troubles > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "fuzzpipe has trouble of the kind {{ $labels.kind }}; see fuzzctl status"

      - alert: DaemonRestarting
        expr: increase(fuzz_daemon_restarts_total[30m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.unit }} keeps being restarted; see its journal"

      - alert: DiskFilling
        expr: |
          fuzz_disk_free_bytes >= fuzz_disk_reserve_bytes
          and predict_linear(fuzz_disk_free_bytes[1h], 6 * 3600) < fuzz_disk_reserve_bytes
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize1024 }}B are free, and will be down to the reserve within six hours"

      - alert: DiskBelowReserve
        expr: fuzz_disk_free_bytes < fuzz_disk_reserve_bytes
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Only {{ $value | humanize1024 }}B are free, so campaigns wait"
