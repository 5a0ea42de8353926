# The metrics of bitcoinfuzz-infra, for dashboards and rules that were written for it.
# See fuzzpipe-metrics(7).
groups:
  - name: fuzzpipe-bitcoinfuzz
    rules:
      - record: bitcoinfuzz_exec_per_second
        expr: fuzz_exec_per_second
      - record: bitcoinfuzz_coverage_edges
        expr: fuzz_coverage_edges
      - record: bitcoinfuzz_features
        expr: fuzz_features
      - record: bitcoinfuzz_iteration
        expr: fuzz_executions_total
      - record: bitcoinfuzz_corpus_files_total
        expr: fuzz_corpus_inputs
      - record: bitcoinfuzz_corpus_bytes_total
        expr: fuzz_corpus_bytes
      # In fork mode libFuzzer does not say how much memory it uses.
      - record: bitcoinfuzz_rss_mb
        expr: (fuzz_peak_rss_bytes or fuzz_memory_bytes) / 2^20
      - record: bitcoinfuzz_memory_limit_mb
        expr: fuzz_memory_limit_bytes / 2^20
      - record: bitcoinfuzz_crash_total
        expr: sum without (kind) (fuzz_crash_total{kind!="slow"})
      - record: bitcoinfuzz_container_status
        expr: |
          sum without (state) (fuzz_campaign_state{state=~"running|paused"})
          unless ignoring (state) fuzz_campaign_state{state=~"queued|starting"} == 1
