# The downgrade rule.
libpq5unbound_a_SOURCES += \
	plugin/downgrade/data.c \
	plugin/downgrade/feature.c \
	plugin/downgrade/keys.c \
	plugin/downgrade/lifetime.c \
	plugin/downgrade/report.c \
	plugin/downgrade/rfc5011.c \
	plugin/downgrade/rule.c
