# SK-DNSSEC, an experiment that a default build leaves out.
if SK_DNSSEC
libpq5unbound_a_SOURCES += \
	plugin/sk/chain.c \
	plugin/sk/feature.c \
	plugin/sk/query.c \
	plugin/sk/reply.c
endif
