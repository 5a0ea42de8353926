rule_files: [../../../units/prometheus/bitcoinfuzz.yml]
tests:
  - name: each of the ten names has its value, in its unit
    interval: 1m
    input_series:
      - {series: 'fuzz_exec_per_second{target="t", campaign_id="1"}', values: "14832"}
      - {series: 'fuzz_coverage_edges{target="t", campaign_id="1"}', values: "847"}
      - {series: 'fuzz_features{target="t", campaign_id="1"}', values: "3201"}
      - {series: 'fuzz_executions_total{target="t", campaign_id="1"}', values: "2097152"}
      - {series: 'fuzz_corpus_inputs{target="t", campaign_id="1"}', values: "412"}
      - {series: 'fuzz_corpus_bytes{target="t", campaign_id="1"}', values: "20480"}
      - {series: 'fuzz_peak_rss_bytes{target="t", campaign_id="1"}', values: "405798912"}
      - {series: 'fuzz_memory_bytes{target="t", campaign_id="1"}', values: "1048576"}
      - {series: 'fuzz_memory_bytes{target="fork", campaign_id="2"}', values: "3145728"}
      - {series: 'fuzz_memory_limit_bytes{target="t", campaign_id="1"}', values: "2147483648"}
      - {series: 'fuzz_crash_total{target="t", kind="crash"}', values: "2"}
      - {series: 'fuzz_crash_total{target="t", kind="leak"}', values: "1"}
      - {series: 'fuzz_crash_total{target="t", kind="slow"}', values: "9"}
      - {series: 'fuzz_campaign_state{target="t", campaign_id="1", state="running"}', values: "1"}
      - {series: 'fuzz_campaign_state{target="t", campaign_id="1", state="queued"}', values: "0"}
      - {series: 'fuzz_campaign_state{target="down", campaign_id="3", state="running"}', values: "0"}
      - {series: 'fuzz_campaign_state{target="down", campaign_id="3", state="crashed"}', values: "1"}
      - {series: 'fuzz_campaign_state{target="waits", campaign_id="4", state="running"}', values: "0"}
      - {series: 'fuzz_campaign_state{target="waits", campaign_id="4", state="queued"}', values: "1"}
    promql_expr_test:
      - expr: '{__name__=~"bitcoinfuzz_.*"}'
        eval_time: 0m
        exp_samples:
          - {labels: 'bitcoinfuzz_exec_per_second{target="t", campaign_id="1"}', value: 14832}
          - {labels: 'bitcoinfuzz_coverage_edges{target="t", campaign_id="1"}', value: 847}
          - {labels: 'bitcoinfuzz_features{target="t", campaign_id="1"}', value: 3201}
          - {labels: 'bitcoinfuzz_iteration{target="t", campaign_id="1"}', value: 2097152}
          - {labels: 'bitcoinfuzz_corpus_files_total{target="t", campaign_id="1"}', value: 412}
          - {labels: 'bitcoinfuzz_corpus_bytes_total{target="t", campaign_id="1"}', value: 20480}
          - {labels: 'bitcoinfuzz_rss_mb{target="t", campaign_id="1"}', value: 387}
          - {labels: 'bitcoinfuzz_rss_mb{target="fork", campaign_id="2"}', value: 3}
          - {labels: 'bitcoinfuzz_memory_limit_mb{target="t", campaign_id="1"}', value: 2048}
          - {labels: 'bitcoinfuzz_crash_total{target="t"}', value: 3}
          - {labels: 'bitcoinfuzz_container_status{target="t", campaign_id="1"}', value: 1}
          - {labels: 'bitcoinfuzz_container_status{target="down", campaign_id="3"}', value: 0}
