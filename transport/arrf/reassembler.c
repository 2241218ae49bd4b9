#include "transport/arrf/reassembler.h"

#include <stdlib.h>

bool pq5_arrf_next_request(pq5_arrf_reassembler *reassembler, uint16_t *index)
{
    /* A guess is worth one try: until the map comes, the fragment may not exist. */
    unsigned max_tries = reassembler->has_map ? PQ5_ARRF_MAX_TRIES : 1;
    for (size_t i = 1; i < reassembler->wanted && i < PQ5_ARRF_MAX_FRAGMENTS; i++) {
        pq5_arrf_fragment_state *fragment = &reassembler->fragments[i];
        if (fragment->received || fragment->in_flight || fragment->tries >= max_tries)
            continue;
        fragment->in_flight = true;
        fragment->tries++;
        *index = (uint16_t)i;
        return true;
    }
    return false;
}

static bool is_needed(const pq5_arrf_reassembler *reassembler, uint16_t index)
{
    return reassembler->has_map && index < reassembler->wanted;
}

pq5_arrf_progress pq5_arrf_lose(pq5_arrf_reassembler *reassembler, uint16_t index)
{
    pq5_arrf_fragment_state *fragment = &reassembler->fragments[index];
    fragment->in_flight = false;
    bool spent = is_needed(reassembler, index) && fragment->tries >= PQ5_ARRF_MAX_TRIES;
    return index == 0 || spent ? PQ5_ARRF_FAILED : PQ5_ARRF_INCOMPLETE;
}

pq5_bytes pq5_arrf_answer(const pq5_arrf_reassembler *reassembler)
{
    return pq5_bytes_of(reassembler->answer, reassembler->answer ? reassembler->layout.size : 0);
}

void pq5_arrf_release(pq5_arrf_reassembler *reassembler)
{
    free(reassembler->answer);
    reassembler->answer = NULL;
}

static bool has_layout(const pq5_arrf_reassembler *reassembler, const pq5_arrf_layout *layout)
{
    const pq5_arrf_layout *own = &reassembler->layout;
    return reassembler->answer && own->size == layout->size && own->stride == layout->stride &&
           memcmp(own->digest, layout->digest, PQ5_ARRF_DIGEST_SIZE) == 0;
}

/* Drops whatever was gathered under another layout. */
static bool adopt_layout(pq5_arrf_reassembler *reassembler, const pq5_arrf_layout *layout,
                         size_t budget)
{
    if (has_layout(reassembler, layout))
        return true;
    pq5_arrf_release(reassembler);
    for (size_t i = 0; i < PQ5_ARRF_MAX_FRAGMENTS; i++)
        reassembler->fragments[i].received = false;
    reassembler->received = 0;
    reassembler->layout = *layout;
    reassembler->answer = layout->size <= budget ? malloc(layout->size) : NULL;
    return reassembler->answer != NULL;
}

static pq5_arrf_progress check_answer(const pq5_arrf_reassembler *reassembler)
{
    pq5_bytes answer = pq5_arrf_answer(reassembler);
    if (answer.size < PQ5_HEADER_SIZE)
        return PQ5_ARRF_FAILED;
    uint8_t digest[PQ5_ARRF_DIGEST_SIZE];
    pq5_arrf_digest(answer, digest);
    if (memcmp(digest, reassembler->layout.digest, sizeof digest) != 0)
        return PQ5_ARRF_INCONSISTENT;
    bool whole = pq5_message_answers(answer, reassembler->question) &&
                 pq5_message_is_well_formed(answer) && !(pq5_message_flags(answer) & PQ5_FLAG_TC) &&
                 !pq5_arrf_holds_fragment(answer);
    return whole ? PQ5_ARRF_COMPLETE : PQ5_ARRF_FAILED;
}

static pq5_arrf_progress store(pq5_arrf_reassembler *reassembler, const pq5_arrf_reply *reply)
{
    pq5_arrf_fragment_state *fragment = &reassembler->fragments[reply->index];
    fragment->in_flight = false;
    if (!fragment->received) {
        size_t offset = (size_t)reply->index * reassembler->layout.stride;
        memcpy(reassembler->answer + offset, reply->data.data, reply->data.size);
        fragment->received = true;
        reassembler->received++;
    }
    bool all = reassembler->has_map && reassembler->received == reassembler->wanted;
    return all ? check_answer(reassembler) : PQ5_ARRF_INCOMPLETE;
}

static pq5_arrf_progress receive_map(pq5_arrf_reassembler *reassembler, const pq5_arrf_reply *map,
                                     size_t budget)
{
    if (map->status != PQ5_ARRF_FRAGMENT || reassembler->has_map)
        return PQ5_ARRF_FAILED;
    if (!adopt_layout(reassembler, &map->layout, budget))
        return PQ5_ARRF_OVER_BUDGET;
    reassembler->has_map = true;
    reassembler->cookie = map->cookie;
    reassembler->wanted = pq5_arrf_fragment_count(&map->layout);
    return store(reassembler, map);
}

/* The fragment overtook the map. It is kept if the map turns out to agree with it. */
static pq5_arrf_progress receive_early(pq5_arrf_reassembler *reassembler, uint16_t index,
                                       const pq5_arrf_reply *reply, size_t budget)
{
    if (reply->status == PQ5_ARRF_FRAGMENT &&
        (reassembler->answer ? has_layout(reassembler, &reply->layout)
                             : adopt_layout(reassembler, &reply->layout, budget)))
        return store(reassembler, reply);
    return pq5_arrf_lose(reassembler, index);
}

pq5_arrf_progress pq5_arrf_receive(pq5_arrf_reassembler *reassembler, uint16_t index,
                                   pq5_bytes datagram, size_t budget)
{
    pq5_arrf_reply reply;
    if (!pq5_message_answers(datagram, reassembler->question) ||
        !pq5_arrf_read_reply(datagram, &reply) ||
        (reply.status == PQ5_ARRF_FRAGMENT && reply.index != index))
        return pq5_arrf_lose(reassembler, index);
    if (index == 0)
        return receive_map(reassembler, &reply, budget);
    if (!reassembler->has_map)
        return receive_early(reassembler, index, &reply, budget);
    if (!is_needed(reassembler, index))
        return pq5_arrf_lose(reassembler, index);
    if (reply.status == PQ5_ARRF_BAD_COOKIE) {
        reassembler->cookie = reply.cookie;
        return pq5_arrf_lose(reassembler, index);
    }
    if (reply.status == PQ5_ARRF_PAST_END || !has_layout(reassembler, &reply.layout))
        return PQ5_ARRF_INCONSISTENT;
    return store(reassembler, &reply);
}
