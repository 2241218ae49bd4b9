/* Reading and editing the OPT record and its options (RFC 6891 section 6.1) in a whole message. */
#ifndef PQ5_DNS_EDNS_H
#define PQ5_DNS_EDNS_H

#include "dns/packet.h"
#include "dns/record_type.h"

#define PQ5_OPT_SIZE (1 + PQ5_RECORD_FIXED_SIZE)
#define PQ5_OPTION_HEADER_SIZE 4

typedef struct {
    uint16_t udp_size; /* at least 512 */
    uint8_t extended_rcode, version;
    bool dnssec_ok;
    pq5_bytes options; /* inside the message */
} pq5_edns;

/* False if the message has no OPT record, or is malformed before it. */
PQ5_MUST_USE bool pq5_edns_read(pq5_bytes message, pq5_edns *edns);

/* The value of the first option with this code. */
PQ5_MUST_USE bool pq5_edns_find_option(pq5_bytes options, uint16_t code, pq5_bytes *value);

/* Appends an OPT record to a message that has none. */
void pq5_edns_put(pq5_packet *packet, const pq5_edns *edns);

/* These change a message whose OPT record comes last. They return false and change nothing where
 * it does not, as in a message signed with TSIG, or where the option does not fit or is absent. */
bool pq5_edns_add_option(pq5_packet *packet, uint16_t code, pq5_bytes value);
bool pq5_edns_remove_option(pq5_packet *packet, uint16_t code);
bool pq5_edns_set_udp_size(pq5_packet *packet, uint16_t udp_size);

#endif
