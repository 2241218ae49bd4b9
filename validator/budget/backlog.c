#include "validator/budget/backlog.h"

void pq5_backlog_add(pq5_backlog *backlog, pq5_place *place, uint8_t rank)
{
    pq5_place **first = &backlog->first[rank];
    if (!*first)
        *first = place->previous = place;
    place->next = *first;
    place->previous = (*first)->previous;
    place->previous->next = place;
    (*first)->previous = place;

    place->rank = rank;
    place->serial = backlog->serial++;
    if (rank == PQ5_RANK_REFUSED) {
        backlog->refused++;
    } else {
        backlog->count++;
        backlog->expected_ns += place->expected_ns;
    }
}

void pq5_backlog_remove(pq5_backlog *backlog, pq5_place *place)
{
    if (!place->next)
        return;
    if (backlog->first[place->rank] == place)
        backlog->first[place->rank] = place->next == place ? NULL : place->next;
    place->previous->next = place->next;
    place->next->previous = place->previous;
    place->previous = place->next = NULL;

    if (place->rank == PQ5_RANK_REFUSED) {
        backlog->refused--;
    } else {
        backlog->count--;
        backlog->expected_ns -= place->expected_ns;
    }
}

pq5_place *pq5_backlog_lightest(const pq5_backlog *backlog)
{
    for (size_t rank = PQ5_RANK_LIGHTEST; rank < PQ5_RANKS; rank++)
        if (backlog->first[rank])
            return backlog->first[rank];
    return NULL;
}

pq5_place *pq5_backlog_heaviest(const pq5_backlog *backlog)
{
    for (size_t rank = PQ5_RANKS - 1; rank >= PQ5_RANK_LIGHTEST; rank--)
        if (backlog->first[rank])
            return backlog->first[rank]->previous;
    return NULL;
}

pq5_place *pq5_backlog_oldest(const pq5_backlog *backlog)
{
    pq5_place *oldest = NULL;
    for (size_t rank = PQ5_RANK_LIGHTEST; rank < PQ5_RANKS; rank++) {
        pq5_place *first = backlog->first[rank];
        if (first && (!oldest || first->serial < oldest->serial))
            oldest = first;
    }
    return oldest;
}
