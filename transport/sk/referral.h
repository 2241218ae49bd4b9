/* What SK-DNSSEC takes for a referral. Both sides must agree, since one without a grant ends the
 * chain. */
#ifndef PQ5_TRANSPORT_SK_REFERRAL_H
#define PQ5_TRANSPORT_SK_REFERRAL_H

#include "crypto/bytes.h"

typedef struct {
    pq5_bytes cut; /* the question's name or an ancestor; empty if the reply is no referral */
    uint32_t ttl;
} pq5_sk_referral;

pq5_sk_referral pq5_sk_referral_of(pq5_bytes reply);

#endif
