# Prometheus alerting rules for the counters of pq5-metrics. Name this file under rule_files.
groups:
  - name: pq5
    rules:
      - alert: Pq5Down
        expr: pq5_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "pq5 on {{ $labels.instance }} does not answer on its control socket"

      - alert: Pq5DowngradeRefused
        expr: increase(pq5_downgrade_refused_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "pq5 on {{ $labels.instance }} refused answers without a post-quantum signature"
          description: "Either an attack or a zone that is signed wrongly. The log names the zone."

      - alert: Pq5RefusingUnderOverload
        expr: sum without (budget) (rate(pq5_budget_refused_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "pq5 on {{ $labels.instance }} keeps refusing queries that cost too much"
          description: "pq5-unbound-control list_budgets names the clients and zones."

      # Some servers always fail, so this takes a tenth of the attempts, and six a minute.
      - alert: Pq5TcpFailing
        expr: >
          rate(pq5_transport_tcp_failed_total[10m]) > 0.1 and
          rate(pq5_transport_tcp_failed_total[10m]) > rate(pq5_transport_tcp_total[10m]) / 9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "pq5 on {{ $labels.instance }} often cannot reach name servers over TCP"
          description: "Post-quantum answers need TCP. Look at the firewall and outgoing-num-tcp."
