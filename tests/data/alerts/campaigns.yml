rule_files: [../../../units/prometheus/alerts.yml]
tests:
  - name: memory is held against the engine's limit, and without one against the kernel's
    interval: 1m
    input_series:
      - {series: 'fuzz_memory_bytes{target="engine", campaign_id="1"}', values: 760x5}
      - {series: 'fuzz_rss_limit_bytes{target="engine", campaign_id="1"}', values: 800x5}
      - {series: 'fuzz_memory_limit_bytes{target="engine", campaign_id="1"}', values: 1000x5}
      - {series: 'fuzz_memory_bytes{target="kernel", campaign_id="2"}', values: 910x5}
      - {series: 'fuzz_memory_limit_bytes{target="kernel", campaign_id="2"}', values: 1000x5}
      - {series: 'fuzz_memory_bytes{target="engine", campaign_id="3"}', values: 720x5}
      - {series: 'fuzz_rss_limit_bytes{target="engine", campaign_id="3"}', values: 800x5}
      - {series: 'fuzz_memory_bytes{target="brief", campaign_id="4"}', values: 990 990 500x3}
      - {series: 'fuzz_memory_limit_bytes{target="brief", campaign_id="4"}', values: 1000x5}
      - {series: 'fuzz_memory_bytes{target="unlimited", campaign_id="5"}', values: 500x5}
      - {series: 'fuzz_rss_limit_bytes{target="unlimited", campaign_id="5"}', values: 0x5}
      - {series: 'fuzz_memory_limit_bytes{target="unlimited", campaign_id="5"}', values: 1000x5}
    alert_rule_test:
      - {alertname: HighMemoryUsage, eval_time: 1m}
      - alertname: HighMemoryUsage
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, target: engine, campaign_id: "1"}
            exp_annotations: {summary: engine uses 95% of its memory}
          - exp_labels: {severity: warning, target: kernel, campaign_id: "2"}
            exp_annotations: {summary: kernel uses 91% of its memory}

  - name: silent modules fire until they answer again
    interval: 1m
    input_series:
      - {series: 'fuzz_module_problem{target="silent", campaign_id="1"}', values: 0 1 1 0}
      - {series: 'fuzz_module_problem{target="sound", campaign_id="2"}', values: 0x3}
    alert_rule_test:
      - {alertname: ModulesSilent, eval_time: 0m}
      - alertname: ModulesSilent
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, target: silent, campaign_id: "1"}
            exp_annotations:
              summary: silent compares nothing, or one of its modules has stopped answering; see fuzzctl status
      - {alertname: ModulesSilent, eval_time: 3m}

  - name: a corpus stalls after two hours with no find, or after one if there never was any
    interval: 1m
    input_series:
      - {series: 'fuzz_run_seconds_total{target="dry", campaign_id="1"}', values: 0+60x130}
      - {series: 'fuzz_last_find_timestamp_seconds{target="dry", campaign_id="1"}', values: 0x130}
      - {series: 'fuzz_run_seconds_total{target="barren", campaign_id="2"}', values: 0+60x130}
      - {series: 'fuzz_last_find_timestamp_seconds{target="alone"}', values: 0x130}
      - {series: 'fuzz_run_seconds_total{target="finding", campaign_id="3"}', values: 0+60x130}
      - {series: 'fuzz_last_find_timestamp_seconds{target="finding", campaign_id="3"}', values: 0x109 6600x20}
      - {series: 'fuzz_run_seconds_total{target="ended", campaign_id="4"}', values: 0+60x115 stale}
      - {series: 'fuzz_last_find_timestamp_seconds{target="ended", campaign_id="4"}', values: 0x115 stale}
    alert_rule_test:
      - {alertname: CorpusStalled, eval_time: 59m}
      - alertname: CorpusStalled
        eval_time: 119m
        exp_alerts:
          - &barren
            exp_labels: {severity: info, target: barren, campaign_id: "2"}
            exp_annotations: {summary: barren has fuzzed for over an hour and added nothing to its corpus}
      - alertname: CorpusStalled
        eval_time: 121m
        exp_alerts:
          - *barren
          - exp_labels: {severity: info, target: dry, campaign_id: "1"}
            exp_annotations: {summary: dry has fuzzed for over an hour and added nothing to its corpus}
          - exp_labels: {severity: info, target: alone}
            exp_annotations: {summary: alone has fuzzed for over an hour and added nothing to its corpus}

  - name: with ten minutes in each five hours, a corpus stalls only after two days
    interval: 5m
    input_series:
      - series: 'fuzz_run_seconds_total{target="turns", campaign_id="1"}'
        values: 600x59 1200x59 1800x59 2400x59 3000x59 3600x59 4200x59 4800x59 5400x59 6000x59
      - {series: 'fuzz_last_find_timestamp_seconds{target="turns", campaign_id="1"}', values: 0x599}
    alert_rule_test:
      - {alertname: CorpusStalled, eval_time: 47h}
      - alertname: CorpusStalled
        eval_time: 49h
        exp_alerts:
          - exp_labels: {severity: info, target: turns, campaign_id: "1"}
            exp_annotations: {summary: turns has fuzzed for over an hour and added nothing to its corpus}

  - name: twelve hours in the queue is starvation; five between turns is not, nor is a long run
    interval: 5m
    input_series:
      - {series: 'fuzz_campaign_state{target="last", campaign_id="1", state="queued"}', values: 1x160}
      - {series: 'fuzz_campaign_state_timestamp_seconds{target="last", campaign_id="1"}', values: 0x160}
      - {series: 'fuzz_campaign_state{target="turns", campaign_id="2", state="queued"}', values: 1x160}
      - series: 'fuzz_campaign_state_timestamp_seconds{target="turns", campaign_id="2"}'
        values: 0x59 18000x59 36000x40
      - {series: 'fuzz_campaign_state{target="hog", campaign_id="3", state="queued"}', values: 0x160}
      - {series: 'fuzz_campaign_state{target="hog", campaign_id="3", state="running"}', values: 1x160}
      - {series: 'fuzz_campaign_state_timestamp_seconds{target="hog", campaign_id="3"}', values: 0x160}
    alert_rule_test:
      - {alertname: QueueStarved, eval_time: 12h}
      - alertname: QueueStarved
        eval_time: 13h
        exp_alerts:
          - exp_labels: {severity: warning, target: last, campaign_id: "1"}
            exp_annotations: {summary: last has waited for 13h 0m 0s; see fuzzctl status}

  - name: a small share may wait for longer, but not for ever; a share of nothing is starvation
    interval: 5m
    input_series:
      - {series: 'fuzz_campaign_state{target="floor", campaign_id="1", state="queued"}', values: 1x210}
      - {series: 'fuzz_campaign_state_timestamp_seconds{target="floor", campaign_id="1"}', values: 0x210}
      - {series: 'fuzz_cpu_share_ratio{target="floor", campaign_id="1"}', values: 0.0625x210}
      - {series: 'fuzz_campaign_state{target="shut-out", campaign_id="2", state="queued"}', values: 1x190 stale}
      - {series: 'fuzz_campaign_state_timestamp_seconds{target="shut-out", campaign_id="2"}', values: 0x190 stale}
      - {series: 'fuzz_cpu_share_ratio{target="shut-out", campaign_id="2"}', values: 0x190 stale}
    alert_rule_test:
      - alertname: QueueStarved
        eval_time: 15h
        exp_alerts:
          - exp_labels: {severity: warning, target: shut-out, campaign_id: "2"}
            exp_annotations: {summary: shut-out has waited for 15h 0m 0s; see fuzzctl status}
      - alertname: QueueStarved
        eval_time: 17h
        exp_alerts:
          - exp_labels: {severity: warning, target: floor, campaign_id: "1"}
            exp_annotations: {summary: floor has waited for 17h 0m 0s; see fuzzctl status}

  - name: a variant that stays left out fires; one that is only being built again does not
    interval: 1m
    input_series:
      - {series: 'fuzz_variant_problem{target="lame", campaign_id="1"}', values: 1x20}
      - {series: 'fuzz_variant_problem{target="rebuilt", campaign_id="2"}', values: 0x4 1x11 0x3}
    alert_rule_test:
      - alertname: VariantLeftOut
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, target: lame, campaign_id: "1"}
            exp_annotations: {summary: lame goes on without one of its variants; see fuzzctl status}
