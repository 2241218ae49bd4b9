# The default for programs without an _LDADD of their own: unit tests and fuzz targets.
LDADD = libpq5test.a $(SIGN_LIBS) $(LDNS_LIBS) $(UNIT_LIBS)

check_LIBRARIES = libpq5test.a
libpq5test_a_SOURCES = tests/unit/support/main.c tests/unit/support/support.c \
	tests/unit/support/nsec5_kit.c tests/unit/support/nsec5_model.c

TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = \
	export PQ5_VECTORS="$${PQ5_VECTORS:-$(abs_srcdir)/../shared/vectors}" \
	PQ5_ACVP="$${PQ5_ACVP:-$(ACVP_DIR)}" PQ5_SOURCE="$(abs_srcdir)";

if FUZZING
AM_LDFLAGS = -fsanitize=fuzzer
endif

.PHONY: unit-tests fuzzers lint-flags
unit-tests: $(check_PROGRAMS)
fuzzers: $(FUZZERS)

# Tells the scripts what a variable holds, as in `make print-FUZZERS`.
print-%:
	@echo $($*)

# What clang-tidy needs, one word a line.
lint-flags:
	@printf '%s\n' -I$(abs_srcdir) $(DEFS) $(filter-out -I$(srcdir),$(AM_CPPFLAGS)) $(AM_CFLAGS) \
		$(UNBOUND_DIR:%=-isystem %)
