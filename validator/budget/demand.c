#include "validator/budget/demand.h"

#include "validator/budget/backlog.h"
#include "validator/budget/client_prefix.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

#define HALF_LIFE_NS UINT64_C(500000000)
#define SMALLEST_SHARE 1e-5

enum {
    ROWS = 2,
    CELLS = 4096,
    ANSWER_MEMORY = 4, /* answers */
    FIRST_ESTIMATE_NS = 50000,
    MAX_GROWTH = 4, /* a thread that stalls in a verification must not make a zone costly */
};

static const pq5_prefix_lengths network_lengths = {24, 48};

typedef struct {
    uint64_t cells[ROWS][CELLS];
} sketch;

struct pq5_demand {
    uint8_t secret[crypto_shorthash_KEYBYTES];
    uint64_t period; /* of the last addition, in half-lives */
    uint64_t total_ns;
    sketch clients, zones, answer_costs;
};

pq5_demand *pq5_demand_new(void)
{
    pq5_demand *demand = sodium_init() < 0 ? NULL : calloc(1, sizeof *demand);
    if (demand)
        crypto_shorthash_keygen(demand->secret);
    return demand;
}

static uint64_t hash_of(const pq5_demand *demand, pq5_bytes key)
{
    uint64_t hash = 0;
    if (key.size > 0)
        crypto_shorthash((uint8_t *)&hash, key.data, key.size, demand->secret);
    return hash;
}

void pq5_cause_set_client(pq5_cause *cause, const pq5_demand *demand, pq5_bytes key)
{
    uint8_t network[PQ5_CLIENT_KEY_SIZE];
    cause->client = hash_of(demand, key);
    cause->network =
        key.size ? hash_of(demand, pq5_client_widen(key, network_lengths, network)) : 0;
}

void pq5_cause_set_zone(pq5_cause *cause, const pq5_demand *demand, pq5_bytes key)
{
    cause->zone = hash_of(demand, key);
}

static size_t column(uint64_t hash, size_t row)
{
    return (hash >> (32 * row)) % CELLS;
}

static uint64_t look_up(const sketch *table, uint64_t hash)
{
    uint64_t first = table->cells[0][column(hash, 0)], second = table->cells[1][column(hash, 1)];
    if (!hash)
        return 0;
    return first < second ? first : second;
}

static void add(sketch *table, uint64_t hash, uint64_t ns)
{
    for (size_t row = 0; hash && row < ROWS; row++)
        table->cells[row][column(hash, row)] += ns;
}

static void fade(pq5_demand *demand, uint64_t period)
{
    uint64_t halvings = period - demand->period < 63 ? period - demand->period : 63;
    demand->period = period;
    demand->total_ns >>= halvings;
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0; i < CELLS; i++) {
            demand->clients.cells[row][i] >>= halvings;
            demand->zones.cells[row][i] >>= halvings;
        }
    }
}

void pq5_demand_add(pq5_demand *demand, pq5_cause cause, uint64_t ns, uint64_t now_ns)
{
    if (now_ns / HALF_LIFE_NS > demand->period)
        fade(demand, now_ns / HALF_LIFE_NS);
    demand->total_ns += ns;
    add(&demand->clients, cause.client, ns);
    if (cause.network != cause.client)
        add(&demand->clients, cause.network, ns);
    add(&demand->zones, cause.zone, ns);
}

uint64_t pq5_demand_expected_ns(const pq5_demand *demand, pq5_cause cause)
{
    uint64_t ns = look_up(&demand->answer_costs, cause.zone);
    return ns ? ns : FIRST_ESTIMATE_NS;
}

void pq5_demand_note_answer(pq5_demand *demand, pq5_cause cause, uint64_t ns)
{
    uint64_t expected_ns = pq5_demand_expected_ns(demand, cause);
    if (ns > MAX_GROWTH * expected_ns)
        ns = MAX_GROWTH * expected_ns;
    ns = (expected_ns * (ANSWER_MEMORY - 1) + ns) / ANSWER_MEMORY;
    for (size_t row = 0; cause.zone && row < ROWS; row++)
        demand->answer_costs.cells[row][column(cause.zone, row)] = ns;
}

static double share_of(const pq5_demand *demand, uint64_t ns)
{
    double share = (double)ns / ((double)demand->total_ns + 1);
    if (share < SMALLEST_SHARE)
        return SMALLEST_SHARE;
    return share < 1 ? share : 1;
}

pq5_shares pq5_demand_shares(const pq5_demand *demand, pq5_cause cause)
{
    uint64_t client_ns =
        (look_up(&demand->clients, cause.client) + look_up(&demand->clients, cause.network)) / 2;
    return (pq5_shares){share_of(demand, client_ns),
                        share_of(demand, look_up(&demand->zones, cause.zone))};
}

/* Two ranks for each doubling of larger^6 * smaller, which spans 233 of them. With the sixth power,
 * a client that causes a fifth of the demand is lighter than any source of a flood on one zone. */
uint8_t pq5_shares_rank(pq5_shares shares)
{
    double larger = shares.client > shares.zone ? shares.client : shares.zone;
    double score = larger * larger * larger * larger * larger * shares.client * shares.zone;
    int exponent;
    (void)frexp(score * score, &exponent);
    return (uint8_t)(PQ5_RANKS - 2 + exponent);
}
