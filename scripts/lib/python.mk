# The lab package, and for each tool pq5-NAME a launcher that runs the module pq5lab.NAME.

$(PYTHON_TOOLS): pq5-%: $(srcdir)/scripts/lib/launcher.in Makefile
	$(AM_V_GEN)sed -e 's|[@]PYTHON@|$(PYTHON)|' -e 's|[@]PATH@|$(pkgdatadir)|' \
		-e 's|[@]PREFIX@|$(prefix)|' -e 's|[@]VERSION@|$(VERSION)|' \
		-e 's|[@]TOOL@|$*|' -e 's|[@]MODULE@|$(subst -,_,$*)|' $< >$@ && chmod +x $@

# The lab's own signer loads liboqs. Python runs it, so it gets no sanitizer flags.
if STATIC_LIBOQS
labliboqsdir = $(pkglibdir)
labliboqs_DATA = lab/liboqs.so
CLEANFILES += lab/liboqs.so
lab/liboqs.so: $(LIBOQS_ARCHIVE)
	$(AM_V_CCLD)$(MKDIR_P) lab && $(CC) -shared -pthread $(LDFLAGS) -o $@ \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(OPENSSL_LIBS) -lm
endif

install-data-local: uninstall-python
	cd $(srcdir)/lab && find . -path './pq5lab/*' -type f ! -name '*.pyc' \
		-exec $(INSTALL_DATA) -D {} '$(DESTDIR)$(pkgdatadir)/{}' \;

uninstall-python:
	rm -rf '$(DESTDIR)$(pkgdatadir)/pq5lab'

uninstall-local: uninstall-python
.PHONY: uninstall-python
