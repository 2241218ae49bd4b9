# The glue, and the patched Unbound that links it.

if WITH_UNBOUND
libpq5unbound_a_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(UNBOUND_DIR)
libpq5signature_a_CPPFLAGS = $(libpq5unbound_a_CPPFLAGS)
libpq5signature_a_SOURCES = $(SIGNATURE_GLUE)

# A tree with only the patches up to 0101 lacks the fields that the rest of the glue uses.
if WITH_ALL_HOOKS
GLUE_ARCHIVE = libpq5unbound.a
else
GLUE_ARCHIVE = libpq5signature.a
endif
noinst_LIBRARIES += $(GLUE_ARCHIVE)

RESOLVER_ARCHIVES = $(GLUE_ARCHIVE) libpq5.a
MAKE_UNBOUND = $(MAKE) --no-print-directory -C $(UNBOUND_DIR) \
	PQ5_CPPFLAGS='-I$(abs_srcdir) $(SWITCHES)' \
	YACC='bison -y -Wno-yacc' \
	PQ5_ARCHIVES='$(RESOLVER_ARCHIVES:%=$(abs_builddir)/%)' \
	PQ5_LIBS='-L$(abs_builddir) $(RESOLVER_ARCHIVES:lib%.a=-l%) $(CRYPTO_LIBS)'

# unbound-TARGET makes TARGET in Unbound's tree, as in `make unbound-testbound`.
unbound-%: $(RESOLVER_ARCHIVES)
	+$(MAKE_UNBOUND) $*

# The same resolver, in which tests can make allocations fail.
unbound-failing: $(RESOLVER_ARCHIVES)
	+$(MAKE_UNBOUND) -f Makefile -f $(abs_srcdir)/tests/system/allocation/failing.mk failing/unbound

all-local: unbound-all

install-exec-local: unbound-all
	DESTDIR='$(DESTDIR)' $(srcdir)/scripts/lib/install-config $(UNBOUND_DIR) '$(pkgdatadir)'
	+$(MAKE_UNBOUND) install
	rm -f '$(DESTDIR)$(libdir)/libunbound.la'

uninstall-hook:
	+$(MAKE_UNBOUND) uninstall
	rm -f '$(DESTDIR)$(pkgdatadir)/root.key' '$(DESTDIR)$(pkgdatadir)/example.conf'
	rm -f '$(DESTDIR)$(libdir)'/libunbound.so* '$(DESTDIR)$(libdir)/pkgconfig/libunbound.pc'
endif
