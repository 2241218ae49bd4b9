/* Random zones with a plain model of what is true in them, against which the denial logic is held.
 * The property test and the fuzzer differ only in where the choices come from. */
#ifndef PQ5_TESTS_UNIT_SUPPORT_NSEC5_MODEL_H
#define PQ5_TESTS_UNIT_SUPPORT_NSEC5_MODEL_H

#include "tests/unit/support/nsec5_kit.h"

#define MODEL_NAME_SIZE 16

/* Gives a number below the bound. */
typedef unsigned model_choice(unsigned bound);

typedef struct {
    char name[MODEL_NAME_SIZE];
    uint64_t types;
    bool in_chain;
} model_node;

/* In the middle of a rollover: both keys are published and both chains signed. */
typedef struct {
    model_node nodes[KIT_MAX_LINKS];
    size_t count;
    kit_chain chains[2];
} model_zone;

typedef struct {
    char name[MODEL_NAME_SIZE];
    uint16_t type;
} model_question;

typedef enum {
    MODEL_ANSWER, /* data, an alias or a referral: nothing to deny */
    MODEL_NXDOMAIN,
    MODEL_NODATA,
    MODEL_WILDCARD_ANSWER,
    MODEL_WILDCARD_NODATA,
    MODEL_OUTCOMES
} model_outcome;

void model_make_zone(model_zone *zone, model_choice *choose);
model_question model_make_question(model_choice *choose);
model_outcome model_look_up(const model_zone *zone, const model_question *question);

/* Both give the property that was broken, or NULL. */
const char *model_try_honest_response(const model_zone *zone, const model_question *question,
                                      model_choice *choose);
const char *model_try_hostile_response(const model_zone *zone, const model_question *question,
                                       model_choice *choose);

#endif
