# Read after Unbound's own Makefile: the resolver, linked with failing.c between it and its memory.
FAILING_SOURCE := $(dir $(lastword $(MAKEFILE_LIST)))failing.c
FAILING_WRAPPED = malloc calloc realloc strdup \
	regional_alloc regional_alloc_init regional_alloc_zero regional_strdup \
	sldns_wire2str_dname sldns_wire2str_rr \
	fptr_whitelist_mod_operate fptr_whitelist_mod_inform_super fptr_whitelist_mod_clear

failing/unbound: $(FAILING_SOURCE) $(DAEMON_OBJ_LINK) $(PQ5_ARCHIVES)
	mkdir -p failing
	$(LINK) -o $@ $(FAILING_SOURCE) $(DAEMON_OBJ_LINK) $(FAILING_WRAPPED:%=-Wl,--wrap=%) \
		$(EXTRALINK) $(SSLLIB) $(LIBS) $(DYNLIBMOD_EXTRALIBS)
