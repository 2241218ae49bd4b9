# SK-DNSSEC, an experiment that a default build leaves out.
if SK_DNSSEC
libpq5_a_SOURCES += \
	transport/sk/file.c \
	transport/sk/referral.c \
	transport/sk/ticket.c \
	transport/sk/ticket_cache.c \
	transport/sk/wire.c

check_PROGRAMS += tests/unit/transport/test_sk
FUZZERS += tests/fuzz/fuzz_sk_option
endif
