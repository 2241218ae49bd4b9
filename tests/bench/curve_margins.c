/* Prints the CPU time of one verification on each of our paths and in the libraries, and of
 * reading a key and building a comb. Contestants take turns on the same inputs; each figure is a
 * median of rounds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "crypto/curve/schemes/backends.h"
#include "crypto/curve/schemes/key.h"
#include "crypto/library/backends.h"
#include "crypto/sign/prover.h"
#include "crypto/sign/signer.h"

enum {
    INPUTS = 64,
    ROUNDS = 15
};

typedef struct {
    const char *label;
    const pq5_backend *scheme;  /* either this, */
    const pq5_vrf_backend *vrf; /* or this */
    const char *parameter;
    enum {
        FASTEST,
        WITHOUT_LANES,
        PORTABLE
    } kernel;
    bool comb;
} contestant;

typedef struct {
    pq5_bytes key;
    pq5_vrf_proof evidence[INPUTS]; /* the signature or proof for each index as a message */
} workload;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "curve_margins: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

static double cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

typedef enum {
    PREPARE,
    VERIFY,
    BUILD,
    FIGURE_COUNT
} figure;

static void run_round(const contestant *who, const workload *work, double us[FIGURE_COUNT])
{
    const pq5_key_ops *ops = who->scheme ? &who->scheme->key : &who->vrf->key;
    void *key = NULL;
    us[PREPARE] = -cpu_us();
    require(ops->prepare(who->parameter, work->key, &key) == PQ5_VERIFY_VALID, "preparing a key");
    us[PREPARE] += cpu_us();
    pq5_curve slower;
    if (who->kernel != FASTEST) {
        pq5_curve_key *own = key;
        slower = *own->curve;
        slower.lanes = NULL;
        if (who->kernel == PORTABLE)
            slower.kernel = slower.portable_kernel;
        own->curve = &slower;
    }
    double start = cpu_us();
    require(!who->comb || ops->tables.build(key), "building a comb");
    double built = cpu_us();
    for (size_t i = 0; i < INPUTS; i++) {
        pq5_bytes message = pq5_bytes_of(&i, sizeof(i));
        pq5_bytes evidence = pq5_bytes_of(work->evidence[i].data, work->evidence[i].size);
        uint8_t hash[PQ5_VRF_HASH_SIZE];
        pq5_verify_result result = who->scheme ? who->scheme->verify(key, message, evidence)
                                               : who->vrf->verify(key, message, evidence, hash);
        require(result == PQ5_VERIFY_VALID, "verifying");
    }
    us[VERIFY] = (cpu_us() - built) / INPUTS;
    us[BUILD] = built - start;
    ops->free(key);
}

static int compare(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double *rounds)
{
    qsort(rounds, ROUNDS, sizeof(*rounds), compare);
    return rounds[ROUNDS / 2];
}

/* rivals ends with an empty label. Ratios are to the first of them. */
static void race(const char *name, const workload *work, contestant own, const contestant *rivals)
{
    static const char *const paths[] = {"pq5",           "pq5, comb", "no IFMA",
                                        "no IFMA, comb", "portable",  "portable, comb"};
    contestant all[10];
    size_t count = 0;
    for (; rivals[count].label; count++)
        all[count] = rivals[count];
    for (size_t i = 0; i < PQ5_COUNT_OF(paths); i++)
        all[count++] = (contestant){paths[i], own.scheme, own.vrf, NULL, i / 2, i % 2};

    double samples[PQ5_COUNT_OF(all)][FIGURE_COUNT][ROUNDS];
    for (size_t turn = 0; turn < ROUNDS * count; turn++) {
        double us[FIGURE_COUNT];
        run_round(&all[turn % count], work, us);
        for (int i = 0; i < FIGURE_COUNT; i++)
            samples[turn % count][i][turn / count] = us[i];
    }
    for (size_t i = 0; i < count; i++) {
        double us = median(samples[i][VERIFY]);
        printf("%-14s %-15s %7.1f us %5.1fx", name, all[i].label, us,
               median(samples[0][VERIFY]) / us);
        if (all[i].comb)
            printf("   built in %.0f us", median(samples[i][BUILD]));
        else if (all[i].kernel == FASTEST)
            printf("   key read in %.0f us", median(samples[i][PREPARE]));
        putchar('\n');
    }
}

static void race_scheme(const char *name, const pq5_backend *own, const contestant *rivals)
{
    static workload work;
    const pq5_scheme *scheme = pq5_scheme_by_name(name);
    pq5_signer *signer = scheme ? pq5_signer_generate(scheme, 0) : NULL;
    require(signer, "making a key");
    work.key = pq5_signer_public_key(signer);
    for (size_t i = 0; i < INPUTS; i++)
        work.evidence[i].size =
            pq5_signer_sign(signer, pq5_bytes_of(&i, sizeof(i)), work.evidence[i].data);
    race(name, &work, (contestant){.scheme = own}, rivals);
    pq5_signer_free(signer);
}

static void race_vrf(const char *name, const pq5_vrf_backend *own, const pq5_vrf_backend *library)
{
    static workload work;
    pq5_prover *prover = pq5_prover_generate(pq5_vrf_by_name(strchr(name, ' ') + 1), 0);
    require(prover, "making a key");
    work.key = pq5_prover_public_key(prover);
    for (size_t i = 0; i < INPUTS; i++)
        require(pq5_prover_prove(prover, pq5_bytes_of(&i, sizeof(i)), &work.evidence[i]),
                "proving");
    race(name, &work, (contestant){.vrf = own},
         (contestant[]){{.label = library->library, .vrf = library}, {0}});
    pq5_prover_free(prover);
}

int main(void)
{
    race_scheme("ECDSAP256SHA256", &pq5_own_p256_backend,
                (contestant[]){{"OpenSSL", &pq5_ecdsa_backend, .parameter = "P-256"}, {0}});
    race_scheme("ECDSAP384SHA384", &pq5_own_p384_backend,
                (contestant[]){{"OpenSSL", &pq5_ecdsa_backend, .parameter = "P-384"}, {0}});
    race_scheme("ED25519", &pq5_own_ed25519_backend,
                (contestant[]){{"OpenSSL", &pq5_openssl_backend, .parameter = "ED25519"},
                               {.label = "libsodium", .scheme = &pq5_sodium_backend},
                               {0}});
    race_vrf("ECVRF p256", &pq5_own_ecvrf_p256_backend, &pq5_ecvrf_p256_backend);
    race_vrf("ECVRF ed25519", &pq5_own_ecvrf_ed25519_backend, &pq5_ecvrf_ed25519_backend);
    return EXIT_SUCCESS;
}
