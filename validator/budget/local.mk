# Budgets.
libpq5_a_SOURCES += \
	validator/budget/account.c \
	validator/budget/backlog.c \
	validator/budget/buckets.c \
	validator/budget/client_prefix.c \
	validator/budget/demand.c
check_PROGRAMS += tests/unit/validator/test_buckets tests/unit/validator/test_demand
