/* What the code behind a row of the scheme table or the VRF table provides. */
#ifndef PQ5_CRYPTO_BACKEND_H
#define PQ5_CRYPTO_BACKEND_H

#include "crypto/scheme.h"
#include "crypto/vrf.h"

/* Precomputation that a hot key can earn. Only the ratios of the two times matter. */
typedef struct {
    /* On failure the key works as before. Called once per key at most, if it succeeds. */
    bool (*build)(void *prepared);
    size_t memory;      /* the heap bytes that build adds */
    unsigned cost_us;   /* of one build */
    unsigned saving_us; /* on each later verification */
} pq5_key_tables;

/* The life of a prepared key. Only one thread at a time uses it, so it may hold scratch space. */
typedef struct {
    /* Sets *prepared and gives VALID, or gives BAD_KEY or ERROR. Must copy what it keeps of key.
     * parameter is that of the scheme's row, and NULL for a VRF. */
    PQ5_MUST_USE pq5_verify_result (*prepare)(const char *parameter, pq5_bytes key,
                                              void **prepared);
    size_t (*memory)(const void *prepared); /* heap bytes; asked once, before any tables */
    void (*free)(void *prepared);           /* may run after OPENSSL_cleanup */
    pq5_key_tables tables;                  /* optional */
} pq5_key_ops;

/* The table has checked the sizes of key and signature against the row. */
typedef struct pq5_backend {
    const char *library;
    bool (*available)(const pq5_scheme *scheme); /* NULL means always */
    pq5_key_ops key;
    PQ5_MUST_USE pq5_verify_result (*verify)(void *prepared, pq5_bytes message,
                                             pq5_bytes signature);
} pq5_backend;

/* The table has checked the sizes of key and proof against these ranges. */
typedef struct pq5_vrf_backend {
    const char *library;
    pq5_size_range key_size, proof_size;
    pq5_key_ops key;
    PQ5_MUST_USE pq5_verify_result (*verify)(void *prepared, pq5_bytes input, pq5_bytes proof,
                                             uint8_t hash[PQ5_VRF_HASH_SIZE]);
    /* Optional, and thread-safe. ECVRF's point H, for provers: uncompressed on P-256. */
    PQ5_MUST_USE bool (*hash_to_curve)(const void *prepared, pq5_bytes input, uint8_t *point);
} pq5_vrf_backend;

/* The back end that verifies for a row: our own, where it has one and that is switched on. */
const pq5_backend *pq5_scheme_verifier(const pq5_scheme *scheme);
const pq5_vrf_backend *pq5_vrf_verifier(const pq5_vrf *vrf);

#endif
