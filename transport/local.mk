# Large answers: TCP first and ARRF.
libpq5_a_SOURCES += \
	transport/answer_shape.c \
	transport/arrf_fragmenter.c \
	transport/arrf_reassembler.c \
	transport/arrf_wire.c \
	transport/path.c \
	transport/path_table.c \
	transport/size_history.c

check_PROGRAMS += tests/unit/test_arrf tests/unit/test_path
FUZZERS += tests/fuzz/fuzz_arrf_reassembler
