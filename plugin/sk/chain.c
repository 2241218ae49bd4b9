#include "plugin/sk/chain.h"

/* The configured ticket for exactly this zone. */
static pq5_sk_holding anchor_at(pq5_sk_state *state, pq5_bytes zone)
{
    for (size_t i = 0; i < state->anchor_count; i++) {
        const pq5_sk_anchor *anchor = &state->anchors[i];
        if (!pq5_dname_equal(pq5_bytes_of(anchor->zone, anchor->zone_size), zone))
            continue;
        pthread_mutex_lock(&state->lock);
        pq5_sk_holding found = {zone, true, anchor->credential};
        pthread_mutex_unlock(&state->lock);
        return found;
    }
    return (pq5_sk_holding){0};
}

pq5_sk_holding pq5_sk_closest_ticket(pq5_sk_state *state, pq5_bytes zone, int64_t now)
{
    for (;; zone = pq5_dname_parent(zone)) {
        pq5_sk_holding anchor = anchor_at(state, zone);
        if (anchor.configured || zone.size == 1)
            return anchor;
        pq5_sk_link link;
        if (pq5_sk_ticket_cache_get(state->cache, zone, now, &link))
            return link.has_ticket ? (pq5_sk_holding){zone, false, link.credential}
                                   : (pq5_sk_holding){0};
    }
}

pq5_sk_holding pq5_sk_ticket_ahead(pq5_sk_state *state, pq5_bytes zone, pq5_bytes name)
{
    pq5_sk_holding highest = {0};
    for (; name.size > zone.size; name = pq5_dname_parent(name)) {
        pq5_sk_holding anchor = anchor_at(state, name);
        if (anchor.configured)
            highest = anchor;
    }
    return highest;
}
