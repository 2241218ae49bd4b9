# The timing log.
libpq5_a_SOURCES += \
	validator/timing/line_file.c \
	validator/timing/line_writer.c \
	validator/timing/record.c
check_PROGRAMS += tests/unit/validator/test_timing_log
