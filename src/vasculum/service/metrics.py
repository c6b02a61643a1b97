"""The Prometheus metrics. Every label takes its values from the code, never from a request."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

REQUEST_SECONDS = Histogram(
    "vasculum_request_seconds", "Time to answer a request", ["method", "route", "status"], buckets=_SECONDS
)
STAGE_SECONDS = Histogram("vasculum_stage_seconds", "Time in one stage of the pipeline", ["stage"], buckets=_SECONDS)
BATCH_SIZE = Histogram("vasculum_batch_size", "Items handled together", ["stage"], buckets=(1, 2, 4, 8, 16, 64, 256))
QUEUE_DEPTH = Gauge("vasculum_queue_depth", "Items waiting or in progress", ["queue"])
FIELDS_READ = Counter("vasculum_fields_read", "Fields that the reader filled", ["needs_review"])
