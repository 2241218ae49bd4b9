# shellcheck shell=bash disable=SC2034
# The Edwards25519 routines of s2n-bignum: a static library in the cache, for pq5's prover.

S2N_PREFIX=''
S2N_CRATE=aws-lc-sys-$AWS_LC_CRATE_VERSION.crate
S2N_ROUTINES=(
    bignum_{inv,mul}_p25519 edwards25519_{decode,encode,pdouble,scalarmulbase,scalarmuldouble}
)

# build_s2n_bignum FOLDER: assembles the routines of that processor.
build_s2n_bignum() {
    local source=aws-lc/third_party/s2n-bignum/s2n-bignum-imported routine
    unpack_crate aws-lc-sys "$AWS_LC_CRATE_VERSION" "$S2N_CRATE" "$AWS_LC_CRATE_SHA256"
    cd "$SCRATCH" || exit
    for routine in "${S2N_ROUTINES[@]}"; do
        ${CC:-gcc} -DS2N_BN_HIDE_SYMBOLS -Iaws-lc/include "-I$source/include" \
            -c "$source/$1/curve25519/$routine.S"
    done
    install -D -m 644 -t "$S2N_PREFIX/include" "$source/include/s2n-bignum.h"
    mkdir "$S2N_PREFIX/lib"
    ar crs "$S2N_PREFIX/lib/libs2nbignum.a" ./*.o
}

# Leaves S2N_PREFIX empty where the prover must do without.
need_s2n_bignum() {
    local folder
    # shellcheck disable=SC2086 # flags such as -m32 change the processor
    case $(echo __x86_64__ __AARCH64EL__ __LP64__ | ${CC:-gcc} ${CFLAGS:-} -E -P - | tail -n 1) in
    '1 __AARCH64EL__ 1') folder=x86_att ;;
    '__x86_64__ 1 1') folder=arm ;;
    *) return 0 ;;
    esac
    if [[ ${PQ5_OFFLINE:-} && ! -f $PQ5_OFFLINE/$S2N_CRATE && ! -f $DOWNLOADS/$S2N_CRATE ]]; then
        say "$S2N_CRATE is not in the offline folder, so NSEC5 proofs on Ed25519 will be slow"
        return
    fi
    S2N_PREFIX=$CACHE/s2n-bignum-$folder-$(echo "$AWS_LC_CRATE_SHA256 ${S2N_ROUTINES[*]}" | digest)
    once "$S2N_PREFIX" build_s2n_bignum "$folder"
}
