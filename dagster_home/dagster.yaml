telemetry:
  enabled: false
nux:  # the sign-up form on a first visit
  enabled: false

# Each environment has a pool of its own, so two runs never build the same one at once.
concurrency:
  pools:
    granularity: run
    default_limit: 1

# The default of 5 s is as long as a small build.
run_queue:
  dequeue_interval_seconds: 1

# A run whose process is killed while it starts would otherwise hold its pool indefinitely.
run_monitoring:
  enabled: true
  start_timeout_seconds: 180
  poll_interval_seconds: 30

# Progress goes to each run's event log. Capturing the streams as well would start two more processes for each run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# The sensors tick every few seconds for months, so ticks that did nothing are not kept for long.
retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
