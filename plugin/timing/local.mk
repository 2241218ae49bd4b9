# The timing log and the traffic counters.
libpq5unbound_a_SOURCES += \
	plugin/timing/feature.c \
	plugin/timing/link.c \
	plugin/timing/query.c \
	plugin/timing/traffic_feature.c
