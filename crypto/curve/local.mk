# Curve arithmetic of our own, for verifying only.
if OWN_ARITHMETIC
libpq5_a_SOURCES += \
	crypto/curve/comb.c \
	crypto/curve/curve.c \
	crypto/curve/schemes/ecdsa.c \
	crypto/curve/schemes/ecvrf.c \
	crypto/curve/schemes/ed25519.c \
	crypto/curve/edwards_encoding.c \
	crypto/curve/element.c \
	crypto/curve/schemes/key.c \
	crypto/curve/multiply.c \
	crypto/curve/number.c \
	crypto/curve/weierstrass_encoding.c \
	crypto/curve/kernel/edwards25519_adx.c \
	crypto/curve/kernel/edwards25519_portable.c \
	crypto/curve/kernel/p256_adx.c \
	crypto/curve/kernel/p256_portable.c \
	crypto/curve/kernel/p384_adx.c \
	crypto/curve/kernel/p384_portable.c \
	crypto/curve/lanes/edwards25519.c \
	crypto/curve/lanes/p256.c \
	crypto/curve/lanes/p384.c

CURVE_TEST_SUPPORT = tests/unit/support/curve_inputs.c tests/unit/support/curve_reference.c
check_PROGRAMS += tests/unit/crypto/curve/test_curve_field
tests_unit_crypto_curve_test_curve_field_SOURCES = tests/unit/crypto/curve/test_curve_field.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_lanes
tests_unit_crypto_curve_test_curve_lanes_SOURCES = tests/unit/crypto/curve/test_curve_lanes.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_group
tests_unit_crypto_curve_test_curve_group_SOURCES = tests/unit/crypto/curve/test_curve_group.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_ecdsa
tests_unit_crypto_curve_test_curve_ecdsa_SOURCES = tests/unit/crypto/curve/test_curve_ecdsa.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_ed25519
tests_unit_crypto_curve_test_curve_ed25519_SOURCES = tests/unit/crypto/curve/test_curve_ed25519.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_ecvrf
tests_unit_crypto_curve_test_curve_ecvrf_SOURCES = tests/unit/crypto/curve/test_curve_ecvrf.c $(CURVE_TEST_SUPPORT)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_vectors
tests_unit_crypto_curve_test_curve_vectors_SOURCES = tests/unit/crypto/curve/test_curve_vectors.c $(CURVE_TEST_SUPPORT)

# Three of the tests again, on the IFMA kernels compiled against plain C.
PLAIN_IFMA_OBJECTS = $(libpq5plainifma_a_OBJECTS)
EXTRA_LIBRARIES = libpq5plainifma.a
libpq5plainifma_a_SOURCES = crypto/curve/curve.c crypto/curve/lanes/edwards25519.c \
	crypto/curve/lanes/p256.c crypto/curve/lanes/p384.c crypto/ifma/kernel.c
libpq5plainifma_a_CPPFLAGS = $(AM_CPPFLAGS) -DPQ5_AVX512=1 \
	-isystem $(srcdir)/tests/unit/crypto/plain_ifma -include immintrin.h
libpq5plainifma_a_CFLAGS = $(AM_CFLAGS) -Wno-psabi

check_PROGRAMS += tests/unit/crypto/curve/test_curve_lanes_plain
tests_unit_crypto_curve_test_curve_lanes_plain_SOURCES = $(tests_unit_crypto_curve_test_curve_lanes_SOURCES)
tests_unit_crypto_curve_test_curve_lanes_plain_LDADD = $(PLAIN_IFMA_OBJECTS) $(LDADD)
check_PROGRAMS += tests/unit/crypto/curve/test_curve_vectors_plain
tests_unit_crypto_curve_test_curve_vectors_plain_SOURCES = $(tests_unit_crypto_curve_test_curve_vectors_SOURCES)
tests_unit_crypto_curve_test_curve_vectors_plain_LDADD = $(PLAIN_IFMA_OBJECTS) $(LDADD)
check_PROGRAMS += tests/unit/crypto/test_rsa_power_plain
tests_unit_crypto_test_rsa_power_plain_SOURCES = $(tests_unit_crypto_test_rsa_power_SOURCES)
tests_unit_crypto_test_rsa_power_plain_CPPFLAGS = $(AM_CPPFLAGS) -DPQ5_PLAIN_IFMA
tests_unit_crypto_test_rsa_power_plain_LDADD = $(PLAIN_IFMA_OBJECTS) $(LDADD)

EXTRA_PROGRAMS += tests/bench/curve_margins
tests_bench_curve_margins_LDADD = $(SIGN_LIBS)
endif
