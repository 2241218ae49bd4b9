# Budgets.
libpq5_a_SOURCES += \
	validator/budget/account.c \
	validator/budget/buckets.c \
	validator/budget/client_prefix.c
check_PROGRAMS += tests/unit/validator/test_buckets
