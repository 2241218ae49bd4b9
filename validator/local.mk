# Validation logic that needs none of Unbound's headers.

# The algorithm table.
libpq5_a_SOURCES += validator/algorithm_table.c
check_PROGRAMS += tests/unit/test_algorithm_table

# NSEC5 records and denial.
libpq5_a_SOURCES += \
	validator/denial.c \
	validator/denial_reason.c \
	validator/key_holddown.c \
	validator/nsec5_chain.c \
	validator/nsec5_counters.c \
	validator/proof_check.c \
	validator/proof_memo.c
check_PROGRAMS += \
	tests/unit/test_denial \
	tests/unit/test_denial_knot \
	tests/unit/test_denial_property \
	tests/unit/test_nsec5_record \
	tests/unit/test_proof_limits
FUZZERS += tests/fuzz/fuzz_denial tests/fuzz/fuzz_nsec5_records

# Counters and the timing log.
libpq5_a_SOURCES += \
	validator/counters.c \
	validator/line_file.c \
	validator/line_writer.c \
	validator/meter.c \
	validator/timing_record.c \
	validator/traffic.c
check_PROGRAMS += tests/unit/test_counters tests/unit/test_timing_log

# Budgets.
libpq5_a_SOURCES += validator/account.c validator/buckets.c validator/client_prefix.c
check_PROGRAMS += tests/unit/test_buckets
