# One non-recursive build. Each folder lists its own sources and tests in a fragment.

# Autoconf's PACKAGE_* macros would clash with Unbound's.
DEFS = -D_GNU_SOURCE -DPQ5_VERSION='"$(VERSION)"' $(SWITCHES)
AM_CPPFLAGS = -I$(srcdir) $(OPENSSL_CFLAGS) $(LIBOQS_CFLAGS) $(SODIUM_CFLAGS) $(LDNS_CFLAGS) \
	$(GMP_CFLAGS) $(DECAF_CFLAGS) $(S2N_CFLAGS) $(LIBEVENT_CFLAGS) $(UNIT_CFLAGS)
# Hidden symbols keep libunbound's exports as they are.
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Werror=implicit-function-declaration -fPIC -fvisibility=hidden -pthread

# libpq5.a verifies, libpq5sign.a holds secret keys, libpq5unbound.a is the glue.
noinst_LIBRARIES = libpq5.a libpq5sign.a
libpq5_a_SOURCES =
libpq5sign_a_SOURCES =
libpq5unbound_a_SOURCES =
CRYPTO_LIBS = $(LIBOQS_LIBS) $(OPENSSL_LIBS) $(SODIUM_LIBS) $(GMP_LIBS) $(DECAF_LIBS) -lm
SIGN_LIBS = libpq5sign.a libpq5.a $(S2N_LIBS) $(CRYPTO_LIBS)

bin_PROGRAMS =
bin_SCRIPTS = $(PYTHON_TOOLS)
PYTHON_TOOLS =
dist_man_MANS =
CLEANFILES = $(PYTHON_TOOLS) $(EXTRA_PROGRAMS)
# Unit tests, libFuzzer targets, and programs that are only built when asked for by name.
check_PROGRAMS =
FUZZERS =
EXTRA_PROGRAMS = $(FUZZERS)

include crypto/local.mk
include crypto/curve/local.mk
include dns/local.mk
include validator/core/local.mk
include validator/nsec5/local.mk
include validator/budget/local.mk
include validator/timing/local.mk
include plugin/local.mk
include authority/local.mk
include transport/local.mk
include transport/sk/local.mk
include lab/local.mk
include tests/local.mk
include scripts/lib/python.mk
include scripts/lib/resolver.mk

# Whole folders, so that the tarball builds and tests as a checkout does.
EXTRA_DIST = .ci .clang-format .clang-tidy .shellcheckrc LICENSE NEWS.md pyproject.toml \
	authority crypto debian dns docs iterator-patches lab plugin scripts tests transport validator \
	$(notdir $(wildcard $(srcdir)/README* $(srcdir)/testdata))
AM_DISTCHECK_CONFIGURE_FLAGS = LIBOQS_CFLAGS='$(LIBOQS_CFLAGS)' LIBOQS_LIBS='$(LIBOQS_LIBS)'

dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
		-prune -exec rm -rf {} +
