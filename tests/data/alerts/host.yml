rule_files: [../../../units/prometheus/alerts.yml]
tests:
  - name: an old file is stale only if it tells of live campaigns
    interval: 1m
    input_series:
      - {series: 'fuzz_export_timestamp_seconds{instance="stuck"}', values: 0x10}
      - {series: 'fuzz_campaign_state{instance="stuck", target="t", campaign_id="1", state="running"}', values: 1x10}
      - {series: 'fuzz_export_timestamp_seconds{instance="idle"}', values: 0x10}
      - {series: 'fuzz_export_timestamp_seconds{instance="busy"}', values: -45+60x10}
      - {series: 'fuzz_campaign_state{instance="busy", target="t", campaign_id="1", state="running"}', values: 1x10}
    alert_rule_test:
      - {alertname: MetricsStale, eval_time: 5m}
      - alertname: MetricsStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations: {summary: The metrics of live campaigns are 6m 0s old}

  - name: metrics that go for five minutes are missed; a reboot is shorter
    interval: 1m
    input_series:
      - {series: 'fuzz_export_timestamp_seconds{instance="gone"}', values: 0 0 stale}
      - {series: 'fuzz_export_timestamp_seconds{instance="rebooted"}', values: 0 0 stale _x4 0x5}
    alert_rule_test:
      - {alertname: MetricsMissing, eval_time: 6m}
      - alertname: MetricsMissing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: gone}
            exp_annotations: {summary: "fuzzpipe's metrics are gone, so no other alert can fire; check node_exporter"}

  - name: a queue is stuck if nothing else holds the budget
    interval: 1m
    input_series:
      - {series: 'fuzz_campaign_state{instance="stuck", target="a", campaign_id="1", state="queued"}', values: 1x10}
      - {series: 'fuzz_campaign_state{instance="stuck", target="a", campaign_id="1", state="running"}', values: 0x10}
      - {series: 'fuzz_campaign_state{instance="stuck", target="b", campaign_id="2", state="queued"}', values: 1x10}
      - {series: 'fuzz_campaign_state{instance="full", target="a", campaign_id="1", state="queued"}', values: 1x10}
      - {series: 'fuzz_campaign_state{instance="full", target="b", campaign_id="2", state="running"}', values: 1x10}
    alert_rule_test:
      - {alertname: QueueStuck, eval_time: 9m}
      - alertname: QueueStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations: {summary: "Nothing runs, with 2 in the queue; see fuzzctl status"}

  - name: a disk that is six hours from its reserve warns, and one below it is critical
    interval: 1m
    input_series:
      - {series: 'fuzz_disk_free_bytes{instance="filling"}', values: 1400-1x60}
      - {series: 'fuzz_disk_reserve_bytes{instance="filling"}', values: &reserve 1024x60}
      - {series: 'fuzz_disk_free_bytes{instance="roomy"}', values: 1500-1x60}
      - {series: 'fuzz_disk_reserve_bytes{instance="roomy"}', values: *reserve}
      - {series: 'fuzz_disk_free_bytes{instance="level"}', values: 1024x60}
      - {series: 'fuzz_disk_reserve_bytes{instance="level"}', values: *reserve}
      - {series: 'fuzz_disk_free_bytes{instance="full"}', values: 1023x60}
      - {series: 'fuzz_disk_reserve_bytes{instance="full"}', values: *reserve}
    alert_rule_test:
      - {alertname: DiskFilling, eval_time: 46m}
      - alertname: DiskFilling
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, instance: filling}
            exp_annotations: {summary: "1.309kiB are free, and will be down to the reserve within six hours"}
      - alertname: DiskBelowReserve
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, instance: full}
            exp_annotations: {summary: "Only 1023B are free, so campaigns wait"}

  - name: a trouble that lasts, and a daemon that keeps dying
    interval: 1m
    input_series:
      - {series: 'fuzz_troubles{kind="database"}', values: 0 0 1x10}
      - {series: 'fuzz_troubles{kind="daemon"}', values: 0 1 0x10}
      - {series: 'fuzz_daemon_restarts_total{unit="dies"}', values: 0+1x12}
      - {series: 'fuzz_daemon_restarts_total{unit="once"}', values: 0 1x11}
    alert_rule_test:
      - {eval_time: 3m, alertname: Trouble}
      - eval_time: 5m
        alertname: Trouble
        exp_alerts:
          - exp_labels: {kind: database, severity: critical}
            exp_annotations: {summary: fuzzpipe has trouble of the kind database; see fuzzctl status}
      - eval_time: 10m
        alertname: DaemonRestarting
        exp_alerts:
          - exp_labels: {unit: dies, severity: warning}
            exp_annotations: {summary: dies keeps being restarted; see its journal}
