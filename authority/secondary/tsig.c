#include "authority/secondary/tsig.h"

#include "authority/net/query.h"

#include <ldns/ldns.h>
#include <openssl/core_names.h>
#include <time.h>

#define FUDGE 300
#define BADSIG 16
#define TIMERS_SIZE 8  /* the time and the fudge */
#define TRAILER_SIZE 6 /* the original ID, the error and the length of other data */
#define MAX_UNSIGNED_MESSAGES 99

/* The parts of a TSIG record that vary. */
typedef struct {
    size_t offset; /* of the record */
    pq5_bytes timers, mac, trailer;
} tsig_record;

static bool add(pq5_tsig *tsig, pq5_bytes bytes)
{
    return EVP_MAC_update(tsig->mac, bytes.data, bytes.size);
}

static bool restart(pq5_tsig *tsig)
{
    if (!tsig->mac) {
        EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
        tsig->mac = hmac ? EVP_MAC_CTX_new(hmac) : NULL;
        EVP_MAC_free(hmac);
    }
    OSSL_PARAM settings[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)tsig->key->digest, 0),
        OSSL_PARAM_END};
    return tsig->mac &&
           EVP_MAC_init(tsig->mac, tsig->key->secret.data, tsig->key->secret.size, settings);
}

/* Sections 4.3 and 5.3.1. The MAC also starts the input of the next. Gives its size, or 0. */
static size_t compute(pq5_tsig *tsig, pq5_bytes header, pq5_bytes body, const tsig_record *record,
                      uint8_t mac[EVP_MAX_MD_SIZE])
{
    static const uint8_t class_and_ttl[] = {0, LDNS_RR_CLASS_ANY, 0, 0, 0, 0};
    bool ok = (tsig->mac || restart(tsig)) && add(tsig, header) && add(tsig, body);
    if (tsig->signed_messages++ < 2)
        ok = ok && add(tsig, pq5_name_bytes(&tsig->key->name)) &&
             add(tsig, pq5_bytes_of(class_and_ttl, sizeof class_and_ttl)) &&
             add(tsig, pq5_name_bytes(&tsig->key->algorithm)) && add(tsig, record->timers) &&
             add(tsig, pq5_bytes_from(record->trailer, 2));
    else
        ok = ok && add(tsig, record->timers);
    tsig->unsigned_messages = 0;
    size_t size = 0;
    ok = ok && EVP_MAC_final(tsig->mac, mac, &size, EVP_MAX_MD_SIZE) && restart(tsig) &&
         add(tsig, pq5_bytes_of((uint8_t[]){0, (uint8_t)size}, 2)) &&
         add(tsig, pq5_bytes_of(mac, size));
    return ok ? size : 0;
}

static void count_additional(uint8_t *header, int change)
{
    uint8_t *count = header + pq5_count_offset(PQ5_SECTION_ADDITIONAL);
    pq5_write_u16(count, (uint16_t)(pq5_read_u16(count) + change));
}

/* With an error, the record has no MAC (section 5.3.2). */
static bool put_record(pq5_tsig *tsig, pq5_packet *packet, uint8_t error)
{
    uint8_t timers[TIMERS_SIZE];
    uint64_t now = (uint64_t)time(NULL);
    pq5_write_u16(timers, (uint16_t)(now >> 32));
    pq5_write_u32(timers + 2, (uint32_t)now);
    pq5_write_u16(timers + 6, FUDGE);
    uint8_t trailer[TRAILER_SIZE] = {packet->data[0], packet->data[1], 0, error};
    tsig_record record = {.timers = pq5_bytes_of(timers, sizeof timers),
                          .trailer = pq5_bytes_of(trailer, sizeof trailer)};
    uint8_t mac[EVP_MAX_MD_SIZE];
    size_t size =
        error ? 0
              : compute(tsig, pq5_bytes_of(packet->data, PQ5_HEADER_SIZE),
                        pq5_bytes_from(pq5_packet_bytes(packet), PQ5_HEADER_SIZE), &record, mac);
    pq5_packet_put(packet, pq5_name_bytes(&tsig->key->name));
    pq5_packet_put_u16(packet, LDNS_RR_TYPE_TSIG);
    pq5_packet_put_u16(packet, LDNS_RR_CLASS_ANY);
    pq5_packet_put_u32(packet, 0);
    pq5_packet_put_u16(
        packet, (uint16_t)(tsig->key->algorithm.size + TIMERS_SIZE + 2 + size + TRAILER_SIZE));
    pq5_packet_put(packet, pq5_name_bytes(&tsig->key->algorithm));
    pq5_packet_put(packet, record.timers);
    pq5_packet_put_u16(packet, (uint16_t)size);
    pq5_packet_put(packet, pq5_bytes_of(mac, size));
    pq5_packet_put(packet, record.trailer);
    count_additional(packet->data, 1);
    return size > 0 && !packet->overflow;
}

bool pq5_tsig_sign(pq5_tsig *tsig, pq5_packet *packet)
{
    return put_record(tsig, packet, 0);
}

void pq5_tsig_reject(pq5_tsig *tsig, pq5_packet *packet)
{
    LDNS_RCODE_SET(packet->data, LDNS_RCODE_NOTAUTH);
    put_record(tsig, packet, BADSIG);
}

/* The key's names need no comparing, since the MAC is computed over ours. */
static bool find_record(pq5_bytes message, tsig_record *found)
{
    pq5_record_cursor cursor = pq5_records_past_questions(message);
    pq5_record_view record = {0};
    for (size_t offset = cursor.offset; pq5_records_next(&cursor, &record); offset = cursor.offset)
        found->offset = offset;
    if (cursor.malformed || record.type != LDNS_RR_TYPE_TSIG ||
        pq5_read_u16(message.data + pq5_count_offset(PQ5_SECTION_ADDITIONAL)) == 0)
        return false;
    pq5_bytes rest = pq5_bytes_from(record.rdata, pq5_dname_measure(record.rdata));
    size_t fixed = TIMERS_SIZE + 2 + TRAILER_SIZE;
    if (rest.size < fixed || pq5_read_u16(rest.data + TIMERS_SIZE) > rest.size - fixed)
        return false;
    found->timers = pq5_bytes_of(rest.data, TIMERS_SIZE);
    found->mac = pq5_bytes_of(rest.data + TIMERS_SIZE + 2, pq5_read_u16(rest.data + TIMERS_SIZE));
    found->trailer = pq5_bytes_from(rest, TIMERS_SIZE + 2 + found->mac.size);
    return true;
}

bool pq5_message_has_tsig(pq5_bytes message)
{
    return find_record(message, &(tsig_record){0});
}

const char *pq5_tsig_verify(pq5_tsig *tsig, pq5_bytes message)
{
    tsig_record record = {0};
    if (!find_record(message, &record))
        return tsig->signed_messages >= 2 && ++tsig->unsigned_messages <= MAX_UNSIGNED_MESSAGES &&
                       add(tsig, message)
                   ? NULL
                   : "a message lacks its TSIG";
    uint8_t header[PQ5_HEADER_SIZE];
    memcpy(header, message.data, sizeof header);
    memcpy(header, record.trailer.data, 2);
    count_additional(header, -1);
    uint8_t mac[EVP_MAX_MD_SIZE];
    size_t size = compute(tsig, pq5_bytes_of(header, sizeof header),
                          pq5_bytes_of(message.data + sizeof header, record.offset - sizeof header),
                          &record, mac);
    if (size == 0 || size != record.mac.size || CRYPTO_memcmp(mac, record.mac.data, size) != 0)
        return "a TSIG does not verify";
    int64_t then =
        (int64_t)pq5_read_u16(record.timers.data) << 32 | pq5_read_u32(record.timers.data + 2);
    return llabs(time(NULL) - then) > pq5_read_u16(record.timers.data + 6)
               ? "a TSIG is out of date; do the clocks agree?"
               : NULL;
}

void pq5_tsig_free(pq5_tsig *tsig)
{
    EVP_MAC_CTX_free(tsig->mac);
}
