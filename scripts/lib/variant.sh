# shellcheck shell=bash disable=SC2034
# The options of scripts/build, which scripts/test takes too, and the folders that they choose.

stock='' sanitizer='' openssl='' liboqs='' name='' prefix='' variant='' last_patch=''
sk_dnssec='' without_s2n=''
targets=() words=() build_options=() pq5_flags=()
# Debian's choices, but for the Python module, systemd and TCP Fast Open.
unbound_flags=(
    --enable-option-checking=fatal --disable-flto --disable-static --with-chroot-dir=
    --with-pthreads --with-libevent --enable-event-api --with-libnghttp2 --enable-subnet
    --enable-dnstap --enable-cachedb --with-libhiredis
)

set_option() {
    [[ $2 ]] || die "$1 needs a value"
    case $1 in
    --sanitize) sanitizer=$2 ;;
    --openssl | --with-ssl)
        [[ -f $2/include/openssl/evp.h ]] || die "$1: no OpenSSL headers under $2"
        openssl=$(realpath "$2")
        ;;
    --liboqs)
        [[ $2 == system || -f $2/include/oqs/oqs.h ]] || die "$1: no liboqs headers under $2"
        liboqs=$2
        [[ $2 == system ]] || liboqs=$(realpath "$2")
        ;;
    --name)
        [[ $2 =~ ^[[:alnum:]][[:alnum:]._-]*$ && ! $2 =~ ^(work|dist|patch-tree)$ ]] ||
            die "$1: '$2' cannot name a folder in build/"
        name=$2
        ;;
    --prefix) prefix=$(realpath -m "$2") ;;
    esac
}

# Leaves what is no option in words, and the options as they came in build_options.
parse_arguments() {
    local valued='--(sanitize|openssl|with-ssl|liboqs|name|prefix)'
    while (($#)); do
        if [[ $1 =~ ^$valued= ]]; then
            set_option "${1%%=*}" "${1#*=}"
            build_options+=("$1")
        elif [[ $1 =~ ^$valued$ ]]; then
            set_option "$1" "${2:-}"
            build_options+=("$1" "$2")
            shift
        elif [[ $1 != -* && $1 != *=* ]]; then
            words+=("$1")
        else
            build_options+=("$1")
            case $1 in
            -h | --help) usage && exit ;;
            --stock) stock=stock ;;
            --disable-own-arithmetic) pq5_flags+=("$1") variant=library-arithmetic ;;
            --disable-avx512) pq5_flags+=("$1") variant=avx2 ;;
            --enable-sk-dnssec) pq5_flags+=("$1") sk_dnssec=yes ;;
            --without-s2n-bignum) without_s2n=yes ;;
            --host=*) pq5_flags+=("$1") unbound_flags+=("$1") ;;
            --signatures-only) last_patch=0101 variant=signatures-only ;;
            --with-nss* | --with-nettle*) die "$1: pq5 needs an Unbound on OpenSSL" ;;
            --only)
                (($# > 1)) || die "--only needs a target"
                targets=("${@:2}")
                return
                ;;
            *) unbound_flags+=("$1") ;;
            esac
        fi
        shift
    done
}

choose_folders() {
    local parts
    read -ra parts <<<"$stock $sanitizer ${openssl:+openssl} $variant ${prefix:+install}"
    name=${name:-$(IFS=- && echo "${parts[*]:-stage}")}
    WORK=$BUILD/work/$name
    STAGE=$BUILD/$name
}
