# What all features of the validator share.
libpq5_a_SOURCES += \
	validator/core/algorithm_table.c \
	validator/core/counters.c \
	validator/core/meter.c \
	validator/core/traffic.c \
	validator/core/wildcard_memo.c
check_PROGRAMS += tests/unit/validator/test_wildcard_memo
check_PROGRAMS += tests/unit/validator/test_algorithm_table tests/unit/validator/test_counters
