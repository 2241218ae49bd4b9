#define OPENSSL_SUPPRESS_DEPRECATED

#include "crypto/sphincs/blocks.h"

#include <endian.h>
#include <openssl/sha.h>

#define HASH_WORDS (PQ5_SPHINCS_HASH_SIZE / 4)

void pq5_hash_blocks_in_turn(const uint32_t state[8], const void *blocks, size_t count,
                             void *hashes)
{
    SHA256_CTX states[PQ5_SPHINCS_MAX_BLOCKS];
    for (size_t i = 0; i < count; i++) {
        memcpy(states[i].h, state, sizeof states[i].h);
        SHA256_Transform(&states[i], (const uint8_t *)blocks + i * SHA256_CBLOCK);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t words[HASH_WORDS];
        for (size_t word = 0; word < HASH_WORDS; word++)
            words[word] = htobe32(states[i].h[word]);
        memcpy((uint8_t *)hashes + i * sizeof words, words, sizeof words);
    }
}

#ifdef __x86_64__
#include <cpuid.h>
#include <math.h>
#include <pthread.h>

#define LANES 8
#define ROUNDS 64
#define ROTATE(x, bits) ((x) >> (bits) | (x) << (32 - (bits)))

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

static uint32_t round_constants[ROUNDS];
static bool has_sha_instructions;

/* FIPS 180-4, section 6.2.2 */
__attribute__((target("avx2"))) static void
hash_in_lanes(const uint32_t *state, const uint8_t *blocks, size_t count, uint8_t *hashes)
{
    lanes w[16] = {0}, v[8];
    for (size_t lane = 0; lane < count; lane++) {
#pragma GCC unroll 16
        for (size_t t = 0; t < 16; t++)
            w[t][lane] = pq5_read_u32(blocks + lane * SHA256_CBLOCK + 4 * t);
    }
    for (size_t i = 0; i < 8; i++)
        v[i] = (lanes){0} + state[i];
    lanes a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
#pragma GCC unroll 64
    for (size_t t = 0; t < ROUNDS; t++) {
        lanes far = w[(t + 1) % 16], near = w[(t + 14) % 16];
        if (t >= 16)
            w[t % 16] += (ROTATE(far, 7) ^ ROTATE(far, 18) ^ far >> 3) + w[(t + 9) % 16] +
                         (ROTATE(near, 17) ^ ROTATE(near, 19) ^ near >> 10);
        lanes t1 = h + round_constants[t] + w[t % 16] + (g ^ (e & (f ^ g))) +
                   (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25));
        lanes t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    v[0] += a, v[1] += b, v[2] += c, v[3] += d;
    for (size_t lane = 0; lane < count; lane++) {
#pragma GCC unroll 4
        for (size_t word = 0; word < HASH_WORDS; word++)
            pq5_write_u32(hashes + 4 * (lane * HASH_WORDS + word), v[word][lane]);
    }
}

static void hash_by_eights(const uint32_t state[8], const void *blocks, size_t count, void *hashes)
{
    for (size_t done = 0; done < count; done += LANES) {
        const uint8_t *in = (const uint8_t *)blocks + done * SHA256_CBLOCK;
        uint8_t *out = (uint8_t *)hashes + done * PQ5_SPHINCS_HASH_SIZE;
        size_t left = count - done;
        if (left <= 2) /* too few to pay for all the lanes */
            pq5_hash_blocks_in_turn(state, in, left, out);
        else
            hash_in_lanes(state, in, left < LANES ? left : LANES, out);
    }
}

/* The constants are the fractions of the primes' cube roots. */
static void set_up(void)
{
    for (unsigned number = 2, found = 0; found < ROUNDS; number++) {
        unsigned divisor = 2;
        while (number % divisor != 0)
            divisor++;
        if (divisor == number)
            round_constants[found++] = (uint32_t)(uint64_t)ldexp(cbrt(number), 32);
    }
    unsigned eax, ebx, ecx, edx;
    has_sha_instructions = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_SHA);
}

pq5_block_hasher *pq5_lane_block_hasher(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return __builtin_cpu_supports("avx2") ? hash_by_eights : NULL;
}

pq5_block_hasher *pq5_fastest_block_hasher(void)
{
    pq5_block_hasher *in_lanes = pq5_lane_block_hasher();
    return in_lanes && !has_sha_instructions ? in_lanes : pq5_hash_blocks_in_turn;
}
#else
pq5_block_hasher *pq5_lane_block_hasher(void)
{
    return NULL;
}

pq5_block_hasher *pq5_fastest_block_hasher(void)
{
    return pq5_hash_blocks_in_turn;
}
#endif
