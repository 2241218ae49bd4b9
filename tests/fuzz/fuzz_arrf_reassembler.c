/* Plays the network for one transfer. The input says which request is answered next, and whether
 * its reply is genuine, lost, from another version of the answer, damaged, or arbitrary bytes. */
#include <assert.h>
#include <stdlib.h>

#include "tests/unit/support/transport_samples.h"
#include "transport/arrf/reassembler.h"
#include "transport/path/answer_shape.h"

enum {
    GENUINE,
    OTHER_VERSION,
    OTHER_INDEX,
    LOST,
    DAMAGED,
    ARBITRARY,
    ACTIONS
};

static pq5_bytes input;

static uint16_t take_number(void)
{
    if (input.size < 2)
        return input.size = 0;
    uint16_t number = pq5_read_u16(input.data);
    input = pq5_bytes_from(input, 2);
    return number;
}

static void make_reply(pq5_packet *packet, pq5_bytes query, const pq5_arrf_fragmenter *versions,
                       unsigned action, uint16_t index)
{
    if (action == ARBITRARY) {
        size_t size = take_number() % (input.size + 1);
        pq5_packet_put(packet, pq5_bytes_of(input.data, size < input.size ? size : input.size));
        return;
    }
    pq5_arrf_reply reply = pq5_arrf_fragment(&versions[action == OTHER_VERSION],
                                             action == OTHER_INDEX ? take_number() : index);
    pq5_arrf_write_reply(packet, query, SAMPLE_UDP_SIZE, &reply);
    for (int left = action == DAMAGED ? 1 + take_number() % 4 : 0; left > 0; left--) {
        size_t at = take_number() % packet->size;
        packet->data[at] = (uint8_t)take_number();
    }
}

/* From a buffer of the exact size, so that reading past its end is noticed. */
static pq5_arrf_progress receive(pq5_arrf_reassembler *reassembler, uint16_t index, pq5_bytes reply,
                                 size_t budget)
{
    uint8_t *copy = memcpy(malloc(reply.size + !reply.size), reply.data, reply.size);
    pq5_bytes datagram = pq5_bytes_of(copy, reply.size);
    pq5_answer_shape shape;
    if (pq5_answer_shape_of(datagram, SAMPLE_UDP_SIZE, &shape))
        assert(shape.essential_size <= shape.size);
    (void)pq5_arrf_holds_fragment(datagram);
    pq5_arrf_progress progress = pq5_arrf_receive(reassembler, index, datagram, budget);
    free(copy);
    assert(pq5_arrf_answer(reassembler).size <= budget);
    return progress;
}

static pq5_arrf_progress transfer(pq5_arrf_reassembler *reassembler, pq5_bytes query,
                                  const pq5_arrf_fragmenter *versions)
{
    size_t budget = UINT16_MAX - take_number(), waiting = 1;
    uint16_t indexes[PQ5_ARRF_MAX_FRAGMENTS] = {0};
    pq5_arrf_progress progress = PQ5_ARRF_INCOMPLETE;
    for (unsigned step = 0; progress == PQ5_ARRF_INCOMPLETE; step++) {
        while (waiting < PQ5_COUNT_OF(indexes) &&
               pq5_arrf_next_request(reassembler, &indexes[waiting]))
            waiting++;
        assert(waiting > 0 && step <= PQ5_ARRF_MAX_FRAGMENTS * PQ5_ARRF_MAX_TRIES);
        size_t chosen = take_number() % waiting;
        uint16_t index = indexes[chosen];
        indexes[chosen] = indexes[--waiting];
        unsigned action = take_number() % ACTIONS;
        SAMPLE_PACKET(reply, 4096);
        make_reply(&reply, query, versions, action, index);
        progress = action == LOST ? pq5_arrf_lose(reassembler, index)
                                  : receive(reassembler, index, pq5_packet_bytes(&reply), budget);
    }
    return progress;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = pq5_bytes_of(data, size);
    SAMPLE_PACKET(query, PQ5_ARRF_MAX_QUERY_SIZE);
    sample_query(&query, SAMPLE_QUESTION, SAMPLE_UDP_SIZE);
    static uint8_t answers[2][8192];
    pq5_arrf_fragmenter versions[2];
    for (uint16_t i = 0; i < 2; i++) {
        pq5_packet answer = {.data = answers[i], .capacity = sizeof answers[i]};
        sample_answer(&answer, pq5_packet_bytes(&query), 513 + take_number() % 7000, i);
        versions[i] = pq5_arrf_cut(pq5_packet_bytes(&answer), SAMPLE_QUESTION,
                                   PQ5_PLAIN_UDP_SIZE + take_number() % 1024);
    }
    uint16_t guess = take_number(); /* seldom large, which is slow */
    pq5_arrf_reassembler reassembler = {.question = SAMPLE_QUESTION,
                                        .wanted = guess > 65000 ? guess - 65000 : guess % 20};
    if (transfer(&reassembler, pq5_packet_bytes(&query), versions) == PQ5_ARRF_COMPLETE) {
        pq5_bytes answer = pq5_arrf_answer(&reassembler);
        assert(pq5_bytes_equal(answer, versions[0].answer) ||
               pq5_bytes_equal(answer, versions[1].answer));
    }
    pq5_arrf_release(&reassembler);
    return 0;
}
