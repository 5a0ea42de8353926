# In these files a sample is a minute, unless a test says otherwise, and time() starts at 0.
rule_files: [../../../units/prometheus/alerts.yml]
tests:
  - name: a new crash fires for a quarter of an hour; a slow input and an old crash do not
    interval: 1m
    input_series:
      - {series: 'fuzz_crash_total{target="first", kind="crash"}', values: 0x29 1x30}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="first", kind="crash"}', values: _x30 1800x30}
      - {series: 'fuzz_crash_total{target="again", kind="oom"}', values: 4x29 5x30}
      - {series: 'fuzz_crash_total{target="slow", kind="slow"}', values: 0x29 1x30}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="slow", kind="slow"}', values: _x30 1800x30}
      - {series: 'fuzz_crash_total{target="old", kind="crash"}', values: 3x60}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="old", kind="crash"}', values: -700000x60}
    alert_rule_test:
      - {alertname: NewCrashFound, eval_time: 0m}
      - {alertname: NewCrashFound, eval_time: 29m}
      - alertname: NewCrashFound
        eval_time: 30m
        exp_alerts: &both
          - exp_labels: {severity: warning, target: first, kind: crash}
            exp_annotations: {summary: first has a new crash; see fuzzctl crashes}
          - exp_labels: {severity: warning, target: again, kind: oom}
            exp_annotations: {summary: again has a new oom; see fuzzctl crashes}
      - {alertname: NewCrashFound, eval_time: 44m, exp_alerts: *both}
      - {alertname: NewCrashFound, eval_time: 45m}

  - name: a crash fires though it came before the first scrape, or while Prometheus was down
    interval: 1m
    input_series:
      - {series: 'fuzz_crash_total{target="early", kind="leak"}', values: _x200 1x30}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="early", kind="leak"}', values: _x200 60x30}
      - {series: 'fuzz_crash_total{target="unseen", kind="crash"}', values: 1x19 _x180 2x30}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="unseen", kind="crash"}', values: 0x19 _x180 3000x30}
      - {series: 'fuzz_crash_total{target="told", kind="crash"}', values: 1x19 _x180 1x30}
      - {series: 'fuzz_last_crash_timestamp_seconds{target="told", kind="crash"}', values: 0x19 _x180 0x30}
    alert_rule_test:
      - alertname: NewCrashFound
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, target: early, kind: leak}
            exp_annotations: {summary: early has a new leak; see fuzzctl crashes}
          - exp_labels: {severity: warning, target: unseen, kind: crash}
            exp_annotations: {summary: unseen has a new crash; see fuzzctl crashes}
      - {alertname: NewCrashFound, eval_time: 215m}

  - name: a restart fires though no scrape saw the campaign crashed
    interval: 1m
    input_series:
      - {series: 'fuzz_restarts_total{target="quick"}', values: 0x29 1x30}
      - {series: 'fuzz_restarts_total{target="early"}', values: _x30 1x30}
      - {series: 'fuzz_campaign_state{target="early", campaign_id="2", state="running"}', values: _x30 1x30}
      - {series: 'fuzz_restarts_total{target="over"}', values: _x30 1x30}
      - {series: 'fuzz_restarts_total{target="sound"}', values: _x30 0x30}
      - {series: 'fuzz_campaign_state{target="sound", campaign_id="3", state="running"}', values: _x30 1x30}
    alert_rule_test:
      - {alertname: CampaignCrashed, eval_time: 29m}
      - alertname: CampaignCrashed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, target: quick}
            exp_annotations: {summary: The engine of quick crashed and was restarted; see fuzzctl logs}
          - exp_labels: {severity: warning, target: early}
            exp_annotations: {summary: The engine of early crashed and was restarted; see fuzzctl logs}
      - {alertname: CampaignCrashed, eval_time: 45m}

  - name: a failure fires for an hour after the live series have gone; a campaign that completed does not
    interval: 1m
    input_series:
      - {series: 'fuzz_campaign_state{target="failed", campaign_id="1", state="running"}', values: 1x69 stale}
      - {series: 'fuzz_campaigns_failed_total{target="failed"}', values: 0x69 1x70}
      - {series: 'fuzz_last_failure_timestamp_seconds{target="failed"}', values: _x70 4200x70}
      - {series: 'fuzz_campaigns_failed_total{target="stillborn"}', values: _x70 1x70}
      - {series: 'fuzz_last_failure_timestamp_seconds{target="stillborn"}', values: _x70 4190x70}
      - {series: 'fuzz_campaign_state{target="done", campaign_id="3", state="running"}', values: 1x69 stale}
      - {series: 'fuzz_campaigns_failed_total{target="done"}', values: 1x140}
      - {series: 'fuzz_last_failure_timestamp_seconds{target="done"}', values: -700000x140}
    alert_rule_test:
      - {alertname: CampaignFailed, eval_time: 10m}
      - alertname: CampaignFailed
        eval_time: 70m
        exp_alerts: &failed
          - exp_labels: {severity: critical, target: failed}
            exp_annotations: {summary: A campaign of failed failed; see fuzzctl history}
          - exp_labels: {severity: critical, target: stillborn}
            exp_annotations: {summary: A campaign of stillborn failed; see fuzzctl history}
      - {alertname: CampaignFailed, eval_time: 129m, exp_alerts: *failed}
      - {alertname: CampaignFailed, eval_time: 130m}

  - name: an ignored bug fires nothing, and a new one beside it does
    interval: 1m
    input_series:
      - {series: 'fuzz_crash_total{target="t", kind="crash"}', values: 0+9x60}
      - {series: 'fuzz_restarts_total{target="t"}', values: 0+1x60}
      - {series: 'fuzz_bugs{target="t", status="ignored"}', values: 1x60}
      - {series: 'fuzz_bugs{target="t", status="new"}', values: 0x39 1x20}
      - {series: 'fuzz_last_bug_timestamp_seconds{target="t"}', values: 0x39 2400x20}
    alert_rule_test:
      - {alertname: NewCrashFound, eval_time: 30m}
      - {alertname: CampaignCrashed, eval_time: 30m}
      - {alertname: NewBugFound, eval_time: 5m}
      - {alertname: NewBugFound, eval_time: 39m}
      - alertname: NewBugFound
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, target: t}
            exp_annotations: {summary: "t has a new bug, or a regression; see fuzzctl bugs"}
      - {alertname: NewBugFound, eval_time: 56m}

  - name: a failed build fires until a good one follows
    interval: 1m
    input_series:
      - {series: 'fuzz_build_failed{target="script"}', values: 0x9 1x9 0x10}
    alert_rule_test:
      - {alertname: BuildFailed, eval_time: 9m}
      - alertname: BuildFailed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, target: script}
            exp_annotations: {summary: "The update of script failed, so its last good build runs on; see fuzzctl update"}
      - {alertname: BuildFailed, eval_time: 20m}

  - name: a variant's failed build is named
    interval: 1m
    input_series:
      - {series: 'fuzz_build_failed{target="script",variant="address"}', values: 1x2}
      - {series: 'fuzz_build_failed{target="script",variant="none"}', values: 0x2}
    alert_rule_test:
      - alertname: BuildFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, target: script, variant: address}
            exp_annotations: {summary: "The update of script failed for the variant address; see fuzzctl update"}
