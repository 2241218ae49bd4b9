# The downgrade rule.
libpq5unbound_a_SOURCES += \
	plugin/downgrade/data.c \
	plugin/downgrade/keys.c \
	plugin/downgrade/rfc5011.c
