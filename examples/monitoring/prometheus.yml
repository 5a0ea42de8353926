global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../../units/prometheus/*.yml

scrape_configs:
  - job_name: node
    static_configs:
      - targets: ["127.0.0.1:19100"]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:19093"]
