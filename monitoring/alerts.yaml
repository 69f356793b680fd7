# Prometheus rules. docs/operations.md says what to do about each alert.
# Every replica reports the same store and queues, so those gauges take max; counters take sum.
groups:
  - name: embargo
    rules:
      - alert: EmbargoAbsent
        expr: absent(embargo_component_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of Embargo answers a scrape.

      - alert: EmbargoComponentDown
        expr: embargo_component_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.component }} is down on {{ $labels.instance }}; /q/health/ready says why."

      - alert: EmbargoOverdue
        expr: max by (namespace, job) (embargo_oldest_overdue_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A message has been due for {{ $value | humanizeDuration }} and has not left."

      - alert: EmbargoLate
        expr: histogram_quantile(0.99, sum by (namespace, job, le) (rate(embargo_lateness_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One message in a hundred leaves at least {{ $value | humanizeDuration }} late."

      - alert: EmbargoIntakeBacklog
        expr: max by (namespace, job, source) (embargo_intake_backlog_messages) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait unread in the queue of source {{ $labels.source }}."

      - alert: EmbargoPublishesRefused
        expr: sum by (namespace, job) (increase(embargo_refused_publishes_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The broker keeps returning or refusing messages; often no queue is bound.

      - alert: EmbargoScheduleLag
        expr: max by (namespace, job) (embargo_schedule_lag_seconds) > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A recurring schedule is {{ $value | humanizeDuration }} behind."

      - alert: EmbargoHeldMessagesWillExpire
        expr: max by (namespace, job) (embargo_held_expiring_messages) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages will expire before their turn under a rate limit."

      - alert: EmbargoMessagesExpired
        expr: sum by (namespace, job) (increase(embargo_outcomes_total{state="expired"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Windows have closed on messages that were not delivered.

      - alert: EmbargoMessagesNeedAttention
        expr: max by (namespace, job, state) (embargo_messages{state=~"failed|rejected"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.state }} messages wait for a retry or a discard."

      - alert: EmbargoMessagesParked
        expr: max by (namespace, job) (embargo_parked_messages) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages over the size limit wait in the parked queue."
