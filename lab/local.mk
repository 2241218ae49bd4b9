# The Python tools.
PYTHON_TOOLS += pq5-bench
dist_man_MANS += lab/pq5-bench.1
PYTHON_TOOLS += pq5-check
PYTHON_TOOLS += pq5-report
dist_man_MANS += lab/pq5-report.1
dist_man_MANS += lab/pq5-check.1
PYTHON_TOOLS += pq5-replay
dist_man_MANS += lab/pq5-replay.1
