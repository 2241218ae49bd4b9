# The zone tools and the name server.
noinst_LIBRARIES += libpq5authority.a
libpq5authority_a_SOURCES = \
	authority/arrf/answer_cache.c authority/arrf/cookie.c authority/arrf/responder.c \
	authority/arrf/upstream.c authority/arrf/whole_answer.c \
	authority/base/buffer.c authority/base/memory.c authority/base/options.c \
	authority/base/output_file.c authority/base/parallel.c authority/base/report.c \
	authority/base/text.c \
	authority/chain/chain.c authority/chain/plan.c \
	authority/keys/algorithms.c authority/keys/bind_format.c authority/keys/key.c \
	authority/keys/paths.c authority/keys/private_file.c \
	authority/net/query.c authority/net/responder.c \
	authority/secondary/exchange.c authority/secondary/follower.c authority/secondary/key_file.c \
	authority/secondary/responder.c authority/secondary/transfer.c authority/secondary/tsig.c \
	authority/serve/answer.c authority/serve/denial.c authority/serve/flaws.c \
	authority/serve/nsec5_keys.c authority/serve/response.c authority/serve/served_zone.c \
	authority/serve/zone_responder.c \
	authority/zone/bitmap.c authority/zone/field.c authority/zone/index.c authority/zone/name.c \
	authority/zone/rrsig.c authority/zone/rules.c authority/zone/slips.c authority/zone/type.c \
	authority/zone/zone.c authority/zone/zonemd.c \
	authority/zonefile/generate.c authority/zonefile/lexer.c authority/zonefile/location.c \
	authority/zonefile/mnemonic.c authority/zonefile/print.c authority/zonefile/rare.c \
	authority/zonefile/rdata_parse.c authority/zonefile/reader.c authority/zonefile/service.c
if SK_DNSSEC
libpq5authority_a_SOURCES += \
	authority/sk/arguments.c authority/sk/keygen.c authority/sk/master_keys.c \
	authority/sk/responder.c
endif
AUTHORITY_LIBS = libpq5authority.a $(SIGN_LIBS) $(LDNS_LIBS)

bin_PROGRAMS += pq5-keygen
pq5_keygen_SOURCES = authority/keys/main.c
pq5_keygen_LDADD = $(AUTHORITY_LIBS)

bin_PROGRAMS += pq5-signzone
pq5_signzone_SOURCES = \
	authority/sign/add_chain.c authority/sign/answer_size.c authority/sign/arguments.c \
	authority/sign/keys.c authority/sign/main.c authority/sign/prepare.c \
	authority/sign/previous.c authority/sign/seal.c authority/sign/sealed_text.c \
	authority/sign/version.c authority/sign/write.c
pq5_signzone_LDADD = $(AUTHORITY_LIBS)

bin_PROGRAMS += pq5-serve
pq5_serve_SOURCES = \
	authority/net/listener.c authority/net/server.c authority/net/tcp.c authority/net/udp.c \
	authority/serve/arguments.c authority/serve/main.c
pq5_serve_LDADD = $(AUTHORITY_LIBS) $(LIBEVENT_LIBS)

bin_PROGRAMS += pq5-verify-zone
pq5_verify_zone_SOURCES = \
	authority/verify/anchor.c authority/verify/census.c authority/verify/chains.c \
	authority/verify/digest.c authority/verify/findings.c authority/verify/main.c \
	authority/verify/members.c authority/verify/signatures.c
pq5_verify_zone_LDADD = $(AUTHORITY_LIBS)

check_PROGRAMS += tests/unit/authority/test_arrf_server tests/unit/authority/test_server_message \
	tests/unit/authority/test_zone_text
tests_unit_authority_test_arrf_server_LDADD = libpq5authority.a $(LDADD)
tests_unit_authority_test_server_message_LDADD = libpq5authority.a $(LDADD)
tests_unit_authority_test_zone_text_LDADD = libpq5authority.a $(LDADD)

FUZZERS += tests/fuzz/fuzz_arrf_responder tests/fuzz/fuzz_server tests/fuzz/fuzz_zone_reader
tests_fuzz_fuzz_arrf_responder_LDADD = $(AUTHORITY_LIBS)
tests_fuzz_fuzz_server_LDADD = $(AUTHORITY_LIBS)
tests_fuzz_fuzz_zone_reader_LDADD = $(AUTHORITY_LIBS)

dist_man_MANS += \
	authority/keys/pq5-keygen.1 authority/serve/pq5-serve.8 authority/sign/pq5-signzone.1 \
	authority/verify/pq5-verify-zone.1
