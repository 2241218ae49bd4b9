/* The input is read as a query's option, as a reply, and as a reply that a key holder has sealed
 * with an option of the input's choosing, which gets the grant's parser past the MAC. */
#include <assert.h>
#include <stdlib.h>

#include "transport/sk/wire.h"

static const pq5_sk_exchange exchange = {.credential.ticket.expiry = {0x80}};
static const uint8_t question[] = "\1a\4test\0\0\1\0";

static void read_as_query(pq5_bytes input)
{
    pq5_sk_query query;
    pq5_sk_exchange opened;
    if (!pq5_sk_parse_query(input, &query))
        return;
    assert(pq5_dname_measure(query.zone) == query.zone.size);
    assert(!pq5_sk_open_query(&query, &(pq5_sk_master){0}, pq5_bytes_of(question, sizeof question),
                              &opened));
}

/* The MAC is good if the input's question is in lower case. */
static void read_with_good_mac(pq5_bytes input)
{
    uint8_t *reply = malloc(input.size);
    memcpy(reply, input.data, input.size);
    pq5_bytes parts[] = {pq5_bytes_of(exchange.query_mac, PQ5_SK_MAC_SIZE),
                         pq5_bytes_of(reply + 2, input.size - 2 - PQ5_SK_MAC_SIZE)};
    bool made = pq5_sk_mac(&exchange.credential.key, PQ5_SK_FOR_REPLIES, parts, PQ5_COUNT_OF(parts),
                           reply + input.size - PQ5_SK_MAC_SIZE);
    pq5_sk_grant grant;
    pq5_sk_verdict verdict = pq5_sk_open_reply(&exchange, pq5_bytes_of(reply, input.size), &grant);
    assert(made && (verdict != PQ5_SK_AUTHENTIC || grant.zone.size == 0));
    free(reply);
}

static void seal_and_open(pq5_bytes input)
{
    static uint8_t storage[PQ5_MESSAGE_MAX_SIZE];
    pq5_packet reply = {.data = storage, .capacity = sizeof storage};
    pq5_packet_put(&reply, input);
    pq5_sk_grant given = {.zone = pq5_sk_referral_of(input).cut, .credential.key = {{7}}};
    pq5_edns edns;
    if (!pq5_sk_seal_reply(&exchange, &given, &reply) || !pq5_edns_read(input, &edns) ||
        edns.options.size != 0)
        return;
    pq5_sk_grant taken;
    pq5_sk_verdict verdict = pq5_sk_open_reply(&exchange, pq5_packet_bytes(&reply), &taken);
    assert(verdict == PQ5_SK_AUTHENTIC || verdict == PQ5_SK_BAD_GRANT);
    assert(verdict != PQ5_SK_AUTHENTIC || taken.zone.size == given.zone.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pq5_bytes input = pq5_bytes_of(data, size);
    pq5_sk_grant grant;
    read_as_query(input);
    assert(pq5_sk_open_reply(&exchange, input, &grant) != PQ5_SK_AUTHENTIC);
    seal_and_open(input);
    if (size >= PQ5_HEADER_SIZE + PQ5_SK_MAC_SIZE)
        read_with_good_mac(input);
    return 0;
}
