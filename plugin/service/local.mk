# What an operator needs around the resolver: versions, checks before a start, monitoring.
libpq5_a_SOURCES += crypto/own_arithmetic.c
