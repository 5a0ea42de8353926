route:
  receiver: operator
  group_by: [alertname, target]
  group_wait: 10s
  group_interval: 30s
  repeat_interval: 4h

inhibit_rules:
  # A restart is no news beside the crash that caused it, or the failure that followed.
  - source_matchers: [alertname =~ NewCrashFound|CampaignFailed]
    target_matchers: [alertname = CampaignCrashed]
    equal: [instance, target]
  - source_matchers: [alertname = DiskBelowReserve]
    target_matchers: [alertname =~ QueueStuck|QueueStarved]
    equal: [instance]

# Keep this last: run adds its webhook to the end of the file.
receivers:
  - name: operator
