# Signature schemes, VRFs and the signing side.
libpq5_a_SOURCES += \
	crypto/digest.c crypto/key_cache.c crypto/key_store.c crypto/scheme.c \
	crypto/table_ledger.c crypto/vrf.c \
	crypto/catalogue/catalogue.c crypto/catalogue/openssl.c crypto/catalogue/oqs.c \
	crypto/library/ec_key.c crypto/library/ecdsa.c crypto/library/ecvrf.c \
	crypto/library/ecvrf_ed25519.c crypto/library/ecvrf_p256.c crypto/library/openssl.c \
	crypto/library/oqs.c crypto/library/raw_key.c crypto/library/shake.c crypto/library/sodium.c \
	crypto/library/rsa/engine.c crypto/library/rsa/fdh.c crypto/library/rsa/key.c \
	crypto/library/rsa/pkcs1.c

# Every build has this verifier, to stand in for a liboqs that fails the audit.
libpq5_a_SOURCES += \
	crypto/mldsa/audit.c crypto/mldsa/mldsa.c crypto/mldsa/ring.c crypto/mldsa/ring_avx2.c

if OWN_ARITHMETIC
libpq5_a_SOURCES += \
	crypto/ifma/backends.c crypto/ifma/kernel.c crypto/ifma/power.c crypto/mldsa/backends.c \
	crypto/ed448/backend.c crypto/falcon/backend.c crypto/falcon/ring.c \
	crypto/sphincs/backend.c crypto/sphincs/blocks.c
endif

libpq5sign_a_SOURCES += \
	crypto/sign/edwards_s2n.c crypto/sign/edwards_sodium.c \
	crypto/sign/key_pair.c crypto/sign/prover.c crypto/sign/prover_ed25519.c \
	crypto/sign/prover_p256.c crypto/sign/prover_rsa.c crypto/sign/signer.c \
	crypto/sign/signer_oqs.c crypto/sign/signer_pkcs8.c

bin_PROGRAMS += pq5-speed
pq5_speed_SOURCES = crypto/speed/main.c crypto/speed/measure.c crypto/speed/report.c \
	crypto/speed/stock.c crypto/speed/subject.c
pq5_speed_LDADD = $(SIGN_LIBS)
dist_man_MANS += crypto/speed/pq5-speed.1

CRYPTO_TEST_SUPPORT = tests/unit/support/acvp.c tests/unit/support/crypto_support.c
check_PROGRAMS += tests/unit/crypto/test_catalogue
tests_unit_crypto_test_catalogue_SOURCES = tests/unit/crypto/test_catalogue.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_key_cache
tests_unit_crypto_test_key_cache_SOURCES = tests/unit/crypto/test_key_cache.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_key_memory
tests_unit_crypto_test_key_memory_SOURCES = tests/unit/crypto/test_key_memory.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_scheme
tests_unit_crypto_test_scheme_SOURCES = tests/unit/crypto/test_scheme.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_scheme_vectors
tests_unit_crypto_test_scheme_vectors_SOURCES = tests/unit/crypto/test_scheme_vectors.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_vrf
tests_unit_crypto_test_vrf_SOURCES = tests/unit/crypto/test_vrf.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_vrf_vectors
tests_unit_crypto_test_vrf_vectors_SOURCES = tests/unit/crypto/test_vrf_vectors.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_edwards_libraries
tests_unit_crypto_test_edwards_libraries_SOURCES = tests/unit/crypto/test_edwards_libraries.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_rsa_power
tests_unit_crypto_test_rsa_power_SOURCES = tests/unit/crypto/test_rsa_power.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_mldsa
tests_unit_crypto_test_mldsa_SOURCES = tests/unit/crypto/test_mldsa.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_near_misses
tests_unit_crypto_test_near_misses_SOURCES = tests/unit/crypto/test_near_misses.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_liboqs_faults
tests_unit_crypto_test_liboqs_faults_SOURCES = tests/unit/crypto/test_liboqs_faults.c $(CRYPTO_TEST_SUPPORT)
tests_unit_crypto_test_liboqs_faults_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=OQS_SIG_verify
if OWN_ARITHMETIC
check_PROGRAMS += tests/unit/crypto/test_ed448
tests_unit_crypto_test_ed448_SOURCES = tests/unit/crypto/test_ed448.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_falcon
tests_unit_crypto_test_falcon_SOURCES = tests/unit/crypto/test_falcon.c $(CRYPTO_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/test_sphincs
tests_unit_crypto_test_sphincs_SOURCES = tests/unit/crypto/test_sphincs.c $(CRYPTO_TEST_SUPPORT)
tests_unit_crypto_test_sphincs_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=OQS_SHA2_sha256_inc_finalize
endif

FUZZERS += tests/fuzz/fuzz_keys
