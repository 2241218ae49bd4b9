AC_INIT([pq5], [0.2.1])
AC_CONFIG_SRCDIR([crypto/scheme.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability -Wno-override])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
AC_SUBST([ARFLAGS], [cr])
PKG_PROG_PKG_CONFIG

dnl PQ5_SWITCH(option, NAME, help, enable|disable): when on, sets the automake conditional NAME
dnl and defines PQ5_NAME. The last argument is the form of the option that departs from the default.
AC_DEFUN([PQ5_SWITCH], [
    AC_ARG_ENABLE([$1], [AS_HELP_STRING([--$4-$1], [$3])], [],
                  [enableval=m4_if([$4], [enable], [no], [yes])])
    AS_CASE([$enableval], [yes], [SWITCHES="$SWITCHES -DPQ5_$2=1"], [no], [],
            [AC_MSG_ERROR([--enable-$1 takes yes or no, not '$enableval'])])
    AM_CONDITIONAL([$2], [test "$enableval" = yes])
])
AC_SUBST([SWITCHES])
AC_CHECK_TYPE([unsigned __int128], [], [enable_own_arithmetic=no])
PQ5_SWITCH([own-arithmetic], [OWN_ARITHMETIC], [verify with library arithmetic alone], [disable])
PQ5_SWITCH([avx512], [AVX512], [verify as on a processor without AVX-512], [disable])
PQ5_SWITCH([sk-dnssec], [SK_DNSSEC], [add the SK-DNSSEC experiment], [enable])
PQ5_SWITCH([fuzzing], [FUZZING], [link the libFuzzer targets (see scripts/fuzz)], [enable])

AC_ARG_WITH([openssl],
    [AS_HELP_STRING([--with-openssl=PREFIX], [use the OpenSSL under PREFIX])],
    [AS_IF([test -f "$withval/include/openssl/evp.h"], [],
           [AC_MSG_ERROR([no OpenSSL headers under $withval])])
     openssl_libdir=$withval/lib
     AS_IF([test -f "$withval/lib64/libcrypto.so"], [openssl_libdir=$withval/lib64])
     OPENSSL_CFLAGS="-isystem $withval/include"
     OPENSSL_LIBS="-L$openssl_libdir -Wl,-rpath,$openssl_libdir -lcrypto"])
PKG_CHECK_MODULES([OPENSSL], [libcrypto >= 3.0])

AC_ARG_WITH([liboqs],
    [AS_HELP_STRING([--with-liboqs=PREFIX], [use the liboqs under PREFIX, not the system's])],
    [AS_IF([test -f "$withval/include/oqs/oqs.h"], [],
           [AC_MSG_ERROR([no liboqs headers under $withval])])
     LIBOQS_CFLAGS="-isystem $withval/include"
     LIBOQS_LIBS="-L$withval/lib -loqs"
     AS_IF([test -f "$withval/lib/liboqs.so"], [LIBOQS_LIBS="-Wl,-rpath,$withval/lib $LIBOQS_LIBS"],
           [AC_SUBST([LIBOQS_ARCHIVE], [$withval/lib/liboqs.a])])
     AC_SUBST([ACVP_DIR], [$withval/share/acvp])])
PKG_CHECK_MODULES([LIBOQS], [liboqs])
liboqs_version=$(echo OQS_VERSION_TEXT |
    $CC -E -P $LIBOQS_CFLAGS -imacros oqs/oqsconfig.h - | tr -d '"\n ')
AS_VERSION_COMPARE([$liboqs_version], [0.12],
    [AC_MSG_ERROR([pq5 needs liboqs 0.12 or later, not '$liboqs_version': earlier releases have a draft of ML-DSA under its name])])
AM_CONDITIONAL([STATIC_LIBOQS], [test -n "$LIBOQS_ARCHIVE"])

PKG_CHECK_MODULES([SODIUM], [libsodium])
AC_ARG_VAR([DECAF_CFLAGS], [C compiler flags for libdecaf, which has no pkg-config file])
AC_ARG_VAR([DECAF_LIBS], [linker flags for libdecaf])
AM_COND_IF([OWN_ARITHMETIC], [
    PKG_CHECK_MODULES([GMP], [gmp])
    : "${DECAF_CFLAGS:=-isystem /usr/include/decaf}" "${DECAF_LIBS:=-ldecaf}"
    AS_IF([$CC -E $DECAF_CFLAGS -include decaf/ed448.h - </dev/null >/dev/null 2>&AS_MESSAGE_LOG_FD], [],
          [AC_MSG_ERROR([no libdecaf headers; set DECAF_CFLAGS, or use --disable-own-arithmetic])])])
AC_ARG_WITH([s2n-bignum],
    [AS_HELP_STRING([--with-s2n-bignum=PREFIX],
                    [make NSEC5 proofs on Ed25519 with the s2n-bignum under PREFIX, not libsodium])],
    [], [with_s2n_bignum=no])
AS_IF([test "$with_s2n_bignum" != no], [
    AS_IF([test -f "$with_s2n_bignum/include/s2n-bignum.h"], [],
          [AC_MSG_ERROR([no s2n-bignum header under $with_s2n_bignum])])
    AC_SUBST([S2N_CFLAGS], ["-DPQ5_S2N_BIGNUM=1 -isystem $with_s2n_bignum/include"])
    AC_SUBST([S2N_LIBS], ["-L$with_s2n_bignum/lib -ls2nbignum"])])
PKG_CHECK_MODULES([LDNS], [ldns])
PKG_CHECK_MODULES([LIBEVENT], [libevent_core])
PKG_CHECK_MODULES([UNIT], [check jansson])

AC_ARG_WITH([unbound],
    [AS_HELP_STRING([--with-unbound=DIR],
                    [build the resolver in DIR, a patched and configured Unbound tree])],
    [AS_IF([test -f "$withval/config.h" && grep -q PQ5_LIBS "$withval/Makefile"], [],
           [AC_MSG_ERROR([$withval is not a patched and configured Unbound tree])])
     AS_IF([grep -Eq '^@%:@define HAVE_(NSS|NETTLE) ' "$withval/config.h"],
           [AC_MSG_ERROR([pq5 needs an Unbound on OpenSSL, not on NSS or Nettle])])
     AM_COND_IF([SK_DNSSEC], [grep -q pq5_sk_ "$withval/iterator/iterator.c" ||
           AC_MSG_ERROR([--enable-sk-dnssec needs its patch, which $withval lacks])])
     AC_SUBST([UNBOUND_DIR], [$(cd "$withval" && pwd)])])
AM_CONDITIONAL([WITH_UNBOUND], [test -n "$UNBOUND_DIR"])
AM_CONDITIONAL([WITH_ALL_HOOKS], [grep -qs pq5_settings "$UNBOUND_DIR/util/config_file.h"])

AC_ARG_VAR([PYTHON], [the Python that runs pq5-check, pq5-bench and pq5-report])
AC_PATH_PROG([PYTHON], [python3], [/usr/bin/python3])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
