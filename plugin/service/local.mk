# What an operator needs around the resolver: versions, checks before a start, monitoring.
libpq5_a_SOURCES += crypto/own_arithmetic.c validator/core/folder_owner.c
libpq5unbound_a_SOURCES += \
	plugin/service/arithmetic.c \
	plugin/service/rehearsal.c \
	plugin/service/tls_files.c \
	plugin/service/totals.c \
	plugin/service/version.c

PYTHON_TOOLS += pq5-import-config pq5-metrics
dist_man_MANS += lab/pq5-import-config.1 lab/pq5-metrics.1 plugin/service/pq5.7
dist_pkgdata_DATA = plugin/service/alerts.yml
