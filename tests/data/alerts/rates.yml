rule_files: [../../../units/prometheus/alerts.yml]
tests:
  - name: a low rate fires after five minutes, through restarts, and with the filter alone
    interval: 1m
    input_series:
      - {series: 'fuzz_exec_per_second{target="slow", campaign_id="1"}', values: 40 40 stale 40 stale 40 40}
      - {series: 'fuzz_executions_total{target="slow", campaign_id="1"}', values: 1000000+2400x10}
      - {series: 'fuzz_run_seconds_total{target="slow", campaign_id="1"}', values: 600+60x10}
      - {series: 'fuzz_exec_per_second{target="alone"}', values: 99x10}
      - {series: 'fuzz_executions_total{target="alone"}', values: 0+5940x10}
      - {series: 'fuzz_exec_per_second{target="enough", campaign_id="2"}', values: 100x10}
      - {series: 'fuzz_executions_total{target="enough", campaign_id="2"}', values: 0+6000x10}
      - {series: 'fuzz_exec_per_second{target="loading", campaign_id="3"}', values: 5x4 9000x5}
      - {series: 'fuzz_executions_total{target="loading", campaign_id="3"}', values: 0+300x10}
      - {series: 'fuzz_run_seconds_total{target="loading", campaign_id="3"}', values: 0+60x10}
      - {series: 'fuzz_exec_per_second{target="ended", campaign_id="4"}', values: 40x4 stale}
      - {series: 'fuzz_executions_total{target="ended", campaign_id="4"}', values: 0+2400x4 stale}
      - {series: 'fuzz_executions_total{target="paused", campaign_id="5"}', values: 24000x10}
      - {series: 'fuzz_run_seconds_total{target="paused", campaign_id="5"}', values: 600x10}
      - {series: 'fuzz_campaign_state{target="paused", campaign_id="5", state="paused"}', values: 1x10}
    alert_rule_test:
      - {alertname: LowExecRate, eval_time: 4m}
      - alertname: LowExecRate
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, target: slow, campaign_id: "1"}
            exp_annotations: {summary: slow runs 40 executions a second}
          - exp_labels: {severity: warning, target: alone}
            exp_annotations: {summary: alone runs 99 executions a second}

  - name: slices of two minutes in each ten add up to a low rate, and waiting is not slowness
    interval: 1m
    input_series:
      - series: 'fuzz_exec_per_second{target="slow", campaign_id="1"}'
        values: 40 40 stale _x7 40 40 stale _x7 40 40 stale
      - series: 'fuzz_executions_total{target="slow", campaign_id="1"}'
        values: 0 2400 4800x8 7200 9600x8 12000 14400x8
      - {series: 'fuzz_run_seconds_total{target="slow", campaign_id="1"}', values: &run 0 60 120x8 180 240x8 300 360x8}
      - series: 'fuzz_exec_per_second{target="fast", campaign_id="2"}'
        values: 150 150 stale _x7 150 150 stale _x7 150 150 stale
      - series: 'fuzz_executions_total{target="fast", campaign_id="2"}'
        values: 0 9000 18000x8 27000 36000x8 45000 54000x8
      - {series: 'fuzz_run_seconds_total{target="fast", campaign_id="2"}', values: *run}
    alert_rule_test:
      - {alertname: LowExecRate, eval_time: 19m}
      - alertname: LowExecRate
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: warning, target: slow, campaign_id: "1"}
            exp_annotations: {summary: slow runs 40 executions a second}

  - name: a slow variant's turn is no low rate and no collapse, unless the target is slow on average
    interval: 1m
    input_series:
      - {series: 'fuzz_exec_per_second{target="mixed", campaign_id="1"}', values: 240x19 60x9 240x10}
      - {series: 'fuzz_secondary_variant{target="mixed", campaign_id="1"}', values: &turns 0x19 1x9 0x10}
      - {series: 'fuzz_executions_total{target="mixed", campaign_id="1"}', values: 0+14400x19 288000+3600x9 324000+14400x10}
      - {series: 'fuzz_run_seconds_total{target="mixed", campaign_id="1"}', values: 0+60x40}
      - {series: 'fuzz_exec_per_second{target="slow", campaign_id="2"}', values: 80x19 20x9 80x10}
      - {series: 'fuzz_secondary_variant{target="slow", campaign_id="2"}', values: *turns}
      - {series: 'fuzz_executions_total{target="slow", campaign_id="2"}', values: 0+4800x19 96000+1200x9 108000+4800x10}
      - {series: 'fuzz_run_seconds_total{target="slow", campaign_id="2"}', values: 0+60x40}
    promql_expr_test:
      - expr: count by (alertname, target) (last_over_time(ALERTS{alertstate="firing"}[40m]))
        eval_time: 40m
        exp_samples: [{labels: '{alertname="LowExecRate", target="slow"}', value: 1}]
      - expr: count by (target) (ALERTS{alertname="LowExecRate", alertstate="firing"})
        eval_time: 29m
        exp_samples: [{labels: '{target="slow"}', value: 1}]

  # Each says 100000 a second early in an attempt, and then nothing until the attempt's last count.
  - name: a process that slowed down in silence fires at its last count; a quiet plateau does not
    interval: 1m
    input_series:
      - {series: 'fuzz_exec_per_second{target="slowed", campaign_id="1"}', values: &rate 100000x40}
      - {series: 'fuzz_executions_total{target="slowed", campaign_id="1"}', values: 500000x9 1100000x9 2100000x9}
      - {series: 'fuzz_run_seconds_total{target="slowed", campaign_id="1"}', values: &always 0+60x40}
      - {series: 'fuzz_exec_per_second{target="sliced", campaign_id="2"}', values: 100000x9 stale}
      - {series: 'fuzz_executions_total{target="sliced", campaign_id="2"}', values: 500000x9 1100000x30}
      - {series: 'fuzz_run_seconds_total{target="sliced", campaign_id="2"}', values: 0+60x10 600x30}
      - {series: 'fuzz_exec_per_second{target="plateau", campaign_id="3"}', values: *rate}
      - {series: 'fuzz_executions_total{target="plateau", campaign_id="3"}', values: 500000x9 6e7x9 12e7x9}
      - {series: 'fuzz_run_seconds_total{target="plateau", campaign_id="3"}', values: *always}
      - {series: 'fuzz_exec_per_second{target="never-restarted", campaign_id="4"}', values: *rate}
      - {series: 'fuzz_executions_total{target="never-restarted", campaign_id="4"}', values: 0 500000x39}
      - {series: 'fuzz_run_seconds_total{target="never-restarted", campaign_id="4"}', values: *always}
      - {series: 'fuzz_exec_per_second{target="eased", campaign_id="5"}', values: *rate}
      - {series: 'fuzz_executions_total{target="eased", campaign_id="5"}', values: 500000x9 7e6x9 17e6x9}
      - {series: 'fuzz_run_seconds_total{target="eased", campaign_id="5"}', values: *always}
      - {series: 'fuzz_exec_per_second{target="spike", campaign_id="6"}', values: 1000000 1000x39}
      - {series: 'fuzz_executions_total{target="spike", campaign_id="6"}', values: 1000000+60000x40}
      - {series: 'fuzz_run_seconds_total{target="spike", campaign_id="6"}', values: *always}
    alert_rule_test:
      - {alertname: ExecRateCollapsed, eval_time: 9m}
      - alertname: ExecRateCollapsed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, target: slowed, campaign_id: "1"}
            exp_annotations: {summary: "slowed slowed down: it did 1.05% of what its rate promised"}
          - exp_labels: {severity: warning, target: sliced, campaign_id: "2"}
            exp_annotations: {summary: "sliced slowed down: it did 1.05% of what its rate promised"}
    promql_expr_test:
      - expr: count by (target) (ALERTS{alertname="ExecRateCollapsed"})
        eval_time: 29m
        exp_samples: [{labels: '{target="slowed"}', value: 1}]

  - name: an engine that runs and says nothing fires; one that waits, or is just back from waiting, does not
    interval: 1m
    input_series:
      - {series: 'fuzz_campaign_state{target="mute", campaign_id="1", state="running"}', values: 1x30}
      - {series: 'fuzz_last_status_timestamp_seconds{target="mute", campaign_id="1"}', values: 0x30}
      - {series: 'fuzz_campaign_state{target="unread", campaign_id="2", state="running"}', values: _x15 1x15}
      - {series: 'fuzz_campaign_state{target="sparse", campaign_id="3", state="running"}', values: 1x30}
      - {series: 'fuzz_last_status_timestamp_seconds{target="sparse", campaign_id="3"}', values: 0x10 660x10 1320x10}
      - {series: 'fuzz_campaign_state{target="back", campaign_id="4", state="running"}', values: 0x16 1x13}
      - {series: 'fuzz_last_status_timestamp_seconds{target="back", campaign_id="4"}', values: -9000x20 1260x9}
    alert_rule_test:
      - {alertname: EngineSilent, eval_time: 19m}
      - alertname: EngineSilent
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, target: mute, campaign_id: "1", state: running}
            exp_annotations: {summary: "No status line has come from mute, so its numbers are stale"}
          - exp_labels: {severity: warning, target: unread, campaign_id: "2", state: running}
            exp_annotations: {summary: "No status line has come from unread, so its numbers are stale"}
