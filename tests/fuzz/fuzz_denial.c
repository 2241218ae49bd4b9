/* The input makes the choices of the model in tests/unit: the zone, the question, the response. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/support/nsec5_model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static pq5_bytes choices;

static unsigned choose(unsigned bound)
{
    if (choices.size == 0)
        return bound - 1;
    unsigned choice = choices.data[0] % bound;
    choices = pq5_bytes_from(choices, 1);
    return choice;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static model_zone zone;
    choices = pq5_bytes_of(data, size);
    model_question question = model_make_question(choose);
    model_make_zone(&zone, choose);
    const char *broken = model_try_honest_response(&zone, &question, choose);
    if (!broken)
        broken = model_try_hostile_response(&zone, &question, choose);
    if (broken) {
        fprintf(stderr, "%s type %u: %s\n", question.name, question.type, broken);
        abort();
    }
    return 0;
}
