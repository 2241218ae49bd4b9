#include "transport/sk/wire.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#define ID_SIZE 2

static const uint8_t version = 1;

/* `head` is the option's value up to the MAC. */
static bool query_mac(const pq5_sk_key *key, pq5_bytes head, pq5_bytes question, uint8_t *mac)
{
    uint8_t lower[PQ5_DNAME_MAX_SIZE];
    pq5_bytes name = pq5_dname_lower(pq5_question_name(question), lower);
    pq5_bytes parts[] = {head, name, pq5_bytes_from(question, name.size)};
    return pq5_sk_mac(key, PQ5_SK_FOR_QUERIES, parts, PQ5_COUNT_OF(parts), mac);
}

/* Leaves out the ID and the question's letter case, which Unbound and ARRF change on the way. */
static bool reply_mac(const pq5_sk_exchange *exchange, pq5_bytes reply, uint8_t *mac)
{
    pq5_bytes question = pq5_message_question(reply);
    uint8_t lower[PQ5_DNAME_MAX_SIZE];
    pq5_bytes name = pq5_dname_lower(pq5_question_name(question), lower);
    pq5_bytes rest = pq5_bytes_from(reply, PQ5_HEADER_SIZE + name.size);
    pq5_bytes parts[] = {pq5_bytes_of(exchange->query_mac, PQ5_SK_MAC_SIZE),
                         pq5_bytes_of(reply.data + ID_SIZE, PQ5_HEADER_SIZE - ID_SIZE), name,
                         pq5_bytes_of(rest.data, rest.size - PQ5_SK_MAC_SIZE)};
    return pq5_sk_mac(&exchange->credential.key, PQ5_SK_FOR_REPLIES, parts, PQ5_COUNT_OF(parts),
                      mac);
}

static void put_zone_and_ticket(pq5_packet *value, pq5_bytes zone, const pq5_sk_ticket *ticket)
{
    uint8_t lower[PQ5_DNAME_MAX_SIZE];
    pq5_packet_put(value, pq5_dname_lower(zone, lower));
    pq5_packet_put(value, pq5_bytes_of(ticket, sizeof *ticket));
}

/* Reads a value in which `extra` bytes stand between the ticket and the MAC. */
static bool read_zone_and_ticket(pq5_bytes value, size_t extra, pq5_bytes *zone,
                                 pq5_sk_ticket *ticket)
{
    if (value.size == 0 || value.data[0] != version)
        return false;
    size_t size = pq5_dname_measure(pq5_bytes_from(value, 1));
    if (size == 0 || value.size != 1 + size + sizeof *ticket + extra + PQ5_SK_MAC_SIZE)
        return false;
    *zone = pq5_bytes_of(value.data + 1, size);
    memcpy(ticket, zone->data + size, sizeof *ticket);
    return true;
}

bool pq5_sk_write_query(pq5_sk_exchange *exchange, pq5_bytes zone, pq5_bytes question,
                        pq5_packet *value)
{
    uint8_t nonce[PQ5_SK_NONCE_SIZE];
    if (RAND_bytes(nonce, sizeof nonce) != 1)
        return false;
    pq5_packet_put(value, pq5_bytes_of(&version, 1));
    put_zone_and_ticket(value, zone, &exchange->credential.ticket);
    pq5_packet_put(value, pq5_bytes_of(nonce, sizeof nonce));
    if (!query_mac(&exchange->credential.key, pq5_packet_bytes(value), question,
                   exchange->query_mac))
        return false;
    pq5_packet_put(value, pq5_bytes_of(exchange->query_mac, PQ5_SK_MAC_SIZE));
    return !value->overflow;
}

bool pq5_sk_parse_query(pq5_bytes value, pq5_sk_query *query)
{
    query->value = value;
    return read_zone_and_ticket(value, PQ5_SK_NONCE_SIZE, &query->zone, &query->ticket);
}

bool pq5_sk_open_query(const pq5_sk_query *query, const pq5_sk_master *master, pq5_bytes question,
                       pq5_sk_exchange *exchange)
{
    pq5_bytes head = pq5_bytes_of(query->value.data, query->value.size - PQ5_SK_MAC_SIZE);
    exchange->credential.ticket = query->ticket;
    return pq5_sk_ticket_key(master, query->zone, &query->ticket, &exchange->credential.key) &&
           query_mac(&exchange->credential.key, head, question, exchange->query_mac) &&
           CRYPTO_memcmp(exchange->query_mac, head.data + head.size, PQ5_SK_MAC_SIZE) == 0;
}

bool pq5_sk_seal_reply(const pq5_sk_exchange *exchange, const pq5_sk_grant *grant,
                       pq5_packet *reply)
{
    uint8_t storage[PQ5_SK_OPTION_MAX_SIZE] = {version};
    pq5_packet value = {.data = storage, .size = 1, .capacity = sizeof storage};
    if (grant->zone.size) {
        pq5_sk_wrapped_key wrapped;
        put_zone_and_ticket(&value, grant->zone, &grant->credential.ticket);
        if (!pq5_sk_wrap(&exchange->credential.key, pq5_packet_bytes(&value),
                         &grant->credential.key, &wrapped))
            return false;
        pq5_packet_put(&value, pq5_bytes_of(&wrapped, sizeof wrapped));
    }
    return pq5_edns_add_option(reply, PQ5_SK_OPTION,
                               pq5_bytes_of(storage, value.size + PQ5_SK_MAC_SIZE)) &&
           reply_mac(exchange, pq5_packet_bytes(reply),
                     reply->data + reply->size - PQ5_SK_MAC_SIZE);
}

static bool read_grant(const pq5_sk_exchange *exchange, pq5_bytes reply, pq5_bytes value,
                       pq5_sk_grant *grant)
{
    pq5_sk_wrapped_key wrapped;
    pq5_sk_ticket *ticket = &grant->credential.ticket;
    pq5_bytes cut = pq5_sk_referral_of(reply).cut;
    if (!read_zone_and_ticket(value, sizeof wrapped, &grant->zone, ticket) || cut.size == 0 ||
        !pq5_dname_equal(grant->zone, cut) ||
        pq5_sk_expiry(ticket) > pq5_sk_expiry(&exchange->credential.ticket))
        return false;
    pq5_bytes context = pq5_bytes_of(value.data, value.size - sizeof wrapped - PQ5_SK_MAC_SIZE);
    memcpy(&wrapped, value.data + context.size, sizeof wrapped);
    return pq5_sk_unwrap(&exchange->credential.key, context, &wrapped, &grant->credential.key);
}

pq5_sk_verdict pq5_sk_open_reply(const pq5_sk_exchange *exchange, pq5_bytes reply,
                                 pq5_sk_grant *grant)
{
    *grant = (pq5_sk_grant){0};
    pq5_edns edns;
    pq5_bytes value;
    if (!pq5_edns_read(reply, &edns) || !pq5_edns_find_option(edns.options, PQ5_SK_OPTION, &value))
        return PQ5_SK_NO_MAC;
    const uint8_t *end = reply.data + reply.size;
    uint8_t mac[PQ5_SK_MAC_SIZE];
    if (value.size <= sizeof mac || value.data[0] != version || value.data + value.size != end ||
        !reply_mac(exchange, reply, mac) || CRYPTO_memcmp(mac, end - sizeof mac, sizeof mac) != 0)
        return PQ5_SK_BAD_MAC;
    bool has_grant = value.size > 1 + sizeof mac;
    return !has_grant || read_grant(exchange, reply, value, grant) ? PQ5_SK_AUTHENTIC
                                                                   : PQ5_SK_BAD_GRANT;
}
