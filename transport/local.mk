# Large answers: TCP first and ARRF.
libpq5_a_SOURCES += \
	transport/path/answer_shape.c \
	transport/arrf/fragmenter.c \
	transport/arrf/reassembler.c \
	transport/arrf/wire.c \
	transport/path/forecast.c \
	transport/path/path.c \
	transport/path/table.c \
	transport/path/size_history.c

check_PROGRAMS += tests/unit/transport/test_arrf tests/unit/transport/test_path
FUZZERS += tests/fuzz/fuzz_arrf_reassembler
