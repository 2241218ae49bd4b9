# What all features of the validator share.
libpq5_a_SOURCES += \
	validator/core/algorithm_table.c \
	validator/core/counters.c \
	validator/core/meter.c \
	validator/core/traffic.c
check_PROGRAMS += tests/unit/validator/test_algorithm_table tests/unit/validator/test_counters
