/* SPHINCS+ verification, version 3.1. After the key's seed nearly every hash is one block, and
 * blocks are faster in bulk. So all chains of a layer, and all trees of FORS, advance together. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "crypto/sphincs/backend.h"

#include "crypto/digest.h"

#include <openssl/sha.h>
#include <stdlib.h>

#define N PQ5_SPHINCS_HASH_SIZE
#define CHAINS PQ5_SPHINCS_MAX_BLOCKS /* 32 digits and a checksum of three */
#define LAST_STEP 15

typedef struct {
    unsigned layers, layer_height, fors_trees, fors_height;
    size_t signature_size;
} parameters;

static const parameters small = {7, 9, 14, 12, 7856}, fast = {22, 3, 33, 6, 17088};

typedef struct {
    const parameters *set;
    uint8_t seed_and_root[2 * N];
    SHA256_CTX seeded;
    pq5_block_hasher *hash_blocks;
} sphincs_key;

enum {
    WOTS_HASH,
    WOTS_KEY,
    TREE,
    FORS_TREE,
    FORS_ROOTS
};

/* The compressed address. In a chain, height is the chain's number and index the step. */
typedef struct {
    uint8_t layer, tree[8], type, key_pair[4], height[4], index[4];
} address;

/* An address and one or two values, with SHA-256's padding. */
typedef struct {
    address address;
    uint8_t values[2 * N + 1], zeros[7], bits[2];
} block;

_Static_assert(sizeof(block) == SHA256_CBLOCK, "one call of the compression function");

typedef struct {
    uint8_t bytes[N];
} value;

/* A leaf of the hypertree. */
typedef struct {
    unsigned layer;
    uint64_t tree;
    uint32_t leaf;
} position;

static address address_at(position at, uint8_t type)
{
    address result = {.layer = (uint8_t)at.layer, .type = type};
    pq5_write_u32(result.tree, (uint32_t)(at.tree >> 32));
    pq5_write_u32(result.tree + 4, (uint32_t)at.tree);
    pq5_write_u32(result.key_pair, type == TREE ? 0 : at.leaf);
    return result;
}

static block padded_block(address where, size_t values)
{
    block result = {.address = where};
    result.values[values * N] = 0x80;
    pq5_write_u16(result.bits, (uint16_t)(8 * (SHA256_CBLOCK + sizeof where + values * N)));
    return result;
}

static value hash_values(const sphincs_key *key, address where, const value *values, size_t count)
{
    SHA256_CTX state = key->seeded;
    uint8_t digest[PQ5_SHA256_SIZE];
    SHA256_Update(&state, &where, sizeof where);
    SHA256_Update(&state, values, count * N);
    SHA256_Final(digest, &state);
    value hash;
    memcpy(&hash, digest, N);
    return hash;
}

/* Takes leaves to the roots of their trees. One other value lies between two paths. */
static void climb(const sphincs_key *key, address where, value *nodes, const uint32_t *leaves,
                  size_t count, const value *paths, unsigned height)
{
    block blocks[CHAINS];
    for (size_t i = 0; i < count; i++)
        blocks[i] = padded_block(where, 2);
    for (unsigned level = 0; level < height; level++) {
        for (size_t i = 0; i < count; i++) {
            size_t side = leaves[i] >> level & 1;
            pq5_write_u32(blocks[i].address.height, level + 1);
            pq5_write_u32(blocks[i].address.index, leaves[i] >> (level + 1));
            memcpy(blocks[i].values + side * N, &nodes[i], N);
            memcpy(blocks[i].values + (1 - side) * N, &paths[i * (height + 1) + level], N);
        }
        key->hash_blocks(key->seeded.h, blocks, count, nodes);
    }
}

/* The signature has a secret and a path for each tree. Indices are read from the low bit up. */
static value fors_key(const sphincs_key *key, position at, const uint8_t *digest,
                      const value *signature)
{
    const parameters *set = key->set;
    uint32_t leaves[CHAINS];
    block blocks[CHAINS];
    for (size_t i = 0; i < set->fors_trees; i++) {
        size_t bit = i * set->fors_height;
        uint32_t bits = (uint32_t)(digest[bit / 8] | digest[bit / 8 + 1] << 8) >> bit % 8;
        leaves[i] = (uint32_t)i << set->fors_height | (bits & ((1u << set->fors_height) - 1));
        blocks[i] = padded_block(address_at(at, FORS_TREE), 1);
        pq5_write_u32(blocks[i].address.index, leaves[i]);
        memcpy(blocks[i].values, &signature[i * (set->fors_height + 1)], N);
    }
    value nodes[CHAINS];
    key->hash_blocks(key->seeded.h, blocks, set->fors_trees, nodes);
    climb(key, address_at(at, FORS_TREE), nodes, leaves, set->fors_trees, signature + 1,
          set->fors_height);
    return hash_values(key, address_at(at, FORS_ROOTS), nodes, set->fors_trees);
}

static void read_digits(value message, uint8_t digits[CHAINS])
{
    unsigned checksum = 0;
    for (size_t i = 0; i < 2 * N; i++) {
        digits[i] = message.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15;
        checksum += LAST_STEP - digits[i];
    }
    for (size_t i = CHAINS; i-- > 2 * N; checksum >>= 4)
        digits[i] = checksum & 15;
}

/* A chain joins the others at the step that its digit names. */
static value wots_key(const sphincs_key *key, position at, value message, const value *signature)
{
    uint8_t digits[CHAINS], chain_in[CHAINS];
    read_digits(message, digits);
    size_t joined[LAST_STEP + 2] = {0};
    for (size_t chain = 0; chain < CHAINS; chain++)
        joined[digits[chain] + 1]++;
    for (size_t step = 1; step <= LAST_STEP; step++)
        joined[step] += joined[step - 1];

    block blocks[CHAINS];
    value nodes[CHAINS], ends[CHAINS];
    const block first = padded_block(address_at(at, WOTS_HASH), 1);
    for (size_t chain = 0; chain < CHAINS; chain++) {
        size_t slot = joined[digits[chain]]++;
        chain_in[slot] = (uint8_t)chain;
        nodes[slot] = signature[chain];
        blocks[slot] = first;
        blocks[slot].address.height[3] = (uint8_t)chain;
    }
    for (size_t step = 0; step < LAST_STEP; step++) {
        for (size_t slot = 0; slot < joined[step]; slot++) {
            blocks[slot].address.index[3] = (uint8_t)step;
            memcpy(blocks[slot].values, &nodes[slot], N);
        }
        key->hash_blocks(key->seeded.h, blocks, joined[step], nodes);
    }
    for (size_t slot = 0; slot < CHAINS; slot++)
        ends[chain_in[slot]] = nodes[slot];
    return hash_values(key, address_at(at, WOTS_KEY), ends, CHAINS);
}

/* H_msg, with two blocks of MGF1. */
static void digest_message(const sphincs_key *key, const value *randomizer, pq5_bytes message,
                           uint8_t digest[2 * PQ5_SHA256_SIZE])
{
    uint8_t inner[PQ5_SHA256_SIZE + 4] = {0};
    const pq5_bytes whole[] = {{randomizer->bytes, N}, {key->seed_and_root, 2 * N}, message};
    pq5_sha256(whole, PQ5_COUNT_OF(whole), inner);
    const pq5_bytes seed[] = {whole[0], {key->seed_and_root, N}, {inner, sizeof inner}};
    pq5_sha256(seed, PQ5_COUNT_OF(seed), digest);
    inner[sizeof inner - 1] = 1;
    pq5_sha256(seed, PQ5_COUNT_OF(seed), digest + PQ5_SHA256_SIZE);
}

/* The low bits of as many whole bytes as hold them. */
static uint64_t take_bits(const uint8_t **next, unsigned bits)
{
    uint64_t number = 0;
    for (unsigned taken = 0; taken < bits; taken += 8)
        number = number << 8 | *(*next)++;
    return number & ((1ULL << bits) - 1);
}

void pq5_sphincs_root(const void *prepared, pq5_bytes message, const uint8_t *signature,
                      uint8_t root[N])
{
    const sphincs_key *key = prepared;
    const parameters *set = key->set;
    size_t fors_size = (size_t)set->fors_trees * (set->fors_height + 1);
    size_t layer_size = CHAINS + set->layer_height;
    const value *next = (const value *)signature;
    uint8_t digest[2 * PQ5_SHA256_SIZE];
    digest_message(key, next++, message, digest);
    const uint8_t *indices = digest + (set->fors_trees * set->fors_height + 7) / 8;
    position at = {.tree = take_bits(&indices, (set->layers - 1) * set->layer_height)};
    at.leaf = (uint32_t)take_bits(&indices, set->layer_height);

    value node = fors_key(key, at, digest, next);
    for (next += fors_size; at.layer < set->layers; at.layer++, next += layer_size) {
        node = wots_key(key, at, node, next);
        climb(key, address_at(at, TREE), &node, &at.leaf, 1, next + CHAINS, set->layer_height);
        at.leaf = (uint32_t)at.tree & ((1u << set->layer_height) - 1);
        at.tree >>= set->layer_height;
    }
    memcpy(root, &node, N);
}

static pq5_verify_result verify(void *prepared, pq5_bytes message, pq5_bytes signature)
{
    const sphincs_key *key = prepared;
    if (signature.size != key->set->signature_size)
        return PQ5_VERIFY_BAD_LENGTH;
    uint8_t root[N];
    pq5_sphincs_root(key, message, signature.data, root);
    return pq5_result_of(memcmp(root, key->seed_and_root + N, N) == 0);
}

static pq5_verify_result prepare(const char *parameter, pq5_bytes bytes, void **prepared)
{
    if (bytes.size != 2 * N)
        return PQ5_VERIFY_BAD_KEY;
    sphincs_key *key = malloc(sizeof *key);
    if (!key)
        return PQ5_VERIFY_ERROR;
    key->set = strstr(parameter, "128s") ? &small : &fast;
    key->hash_blocks = pq5_fastest_block_hasher();
    memcpy(key->seed_and_root, bytes.data, bytes.size);
    uint8_t padded_seed[SHA256_CBLOCK] = {0};
    memcpy(padded_seed, bytes.data, N);
    SHA256_Init(&key->seeded);
    SHA256_Update(&key->seeded, padded_seed, sizeof padded_seed);
    *prepared = key;
    return PQ5_VERIFY_VALID;
}

static size_t memory(const void *prepared)
{
    (void)prepared;
    return sizeof(sphincs_key);
}

const pq5_backend pq5_own_sphincs_backend = {
    .library = "pq5",
    .key = {.prepare = prepare, .memory = memory, .free = free},
    .verify = verify,
};
