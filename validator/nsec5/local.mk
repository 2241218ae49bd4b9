# NSEC5 denial.
libpq5_a_SOURCES += \
	validator/nsec5/chain.c \
	validator/nsec5/counters.c \
	validator/nsec5/denial.c \
	validator/nsec5/denial_reason.c \
	validator/nsec5/key_holddown.c \
	validator/nsec5/proof_check.c \
	validator/nsec5/proof_memo.c
check_PROGRAMS += \
	tests/unit/validator/test_denial \
	tests/unit/validator/test_denial_knot \
	tests/unit/validator/test_denial_property \
	tests/unit/validator/test_nsec5_record \
	tests/unit/validator/test_proof_limits
FUZZERS += tests/fuzz/fuzz_denial tests/fuzz/fuzz_nsec5_records
