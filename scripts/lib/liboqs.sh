# shellcheck shell=bash
# The pinned liboqs: a static library in the cache, shared by all checkouts and variants.

# The rows of the scheme table, then the other level-1 sets of the stateless families.
LIBOQS_SCHEMES=(
    SIG_ml_dsa_{44,65,87} SIG_dilithium_{2,3,5} SIG_falcon_{,padded_}{512,1024}
    SIG_sphincs_sha2_{128s,128f,192s}_simple
    SIG_sphincs_shake_128{s,f}_simple SIG_mayo_{1,2} SIG_cross_rsdp{,g}_128_{small,balanced,fast}
    SIG_uov_ov_I{s,p}{,_pkc,_pkc_skc}
)
LIBOQS_OPTIONS=(
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF
    -DOQS_BUILD_ONLY_LIB=ON -DOQS_DIST_BUILD=ON
    "-DOQS_MINIMAL_BUILD=$(IFS=';' && echo "${LIBOQS_SCHEMES[*]}")"
)
# The AVX2 verifiers of ML-DSA and Dilithium leave out the bound on z, and step the wrong way on a
# hint whose low part is 0. These edits give them FIPS 204's verdicts.
LIBOQS_MENDS=(
    -e '/if(siglen != CRYPTO_BYTES)/i\
  for(i = 1; i <= L && siglen == CRYPTO_BYTES; i++) {\
    polyz_unpack(&c, hint - i*POLYZ_PACKEDBYTES);\
    if(poly_chknorm(&c, GAMMA1 - BETA))\
      return -1;\
  }'
    -e 's/_mm256_blendv_epi32(zero,h,f)/_mm256_andnot_si256(_mm256_cmpgt_epi32(f,zero),h)/'
)
LIBOQS_PREFIX=$CACHE/liboqs-$LIBOQS_VERSION-$(
    echo "$LIBOQS_CRATE_SHA256 ${LIBOQS_OPTIONS[*]} ${LIBOQS_MENDS[*]}" | digest
)

build_liboqs() {
    local log=$CACHE/liboqs.log
    unpack_liboqs
    find "$SCRATCH/liboqs" -regex '.*/pqcrystals-dilithium[^/]*_avx2/\(sign\|rounding\)\.c' \
        -exec sed -i "${LIBOQS_MENDS[@]}" {} +
    say "building liboqs $LIBOQS_VERSION"
    logged "$log" cmake -S "$SCRATCH/liboqs" -B "$SCRATCH/objects" \
        "-DCMAKE_INSTALL_PREFIX=$LIBOQS_PREFIX" "${LIBOQS_OPTIONS[@]}"
    logged "$log" cmake --build "$SCRATCH/objects" --parallel "$JOBS" --target install
    echo '#define OQS_MENDED_FOR_PQ5 1' >>"$LIBOQS_PREFIX/include/oqs/oqsconfig.h"
    # NIST's vectors for the unit tests come with the source.
    mkdir -p "$LIBOQS_PREFIX/share/acvp"
    cp -r "$SCRATCH"/liboqs/tests/ACVP_Vectors/ML-DSA-sigVer* "$LIBOQS_PREFIX/share/acvp/"
}

need_liboqs() {
    once "$LIBOQS_PREFIX" build_liboqs
}
