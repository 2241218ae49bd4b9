# Wildcard expansions.
libpq5unbound_a_SOURCES += \
	plugin/wildcard/expansion.c \
	plugin/wildcard/nsec.c
