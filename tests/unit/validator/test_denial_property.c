/* Honest denials validate, and no choice of genuine records and proofs proves what is false. */
#include <stdlib.h>

#include "tests/unit/support/nsec5_model.h"
#include "tests/unit/support/support.h"

#define SEEDS 8
#define ZONES_PER_SEED 100
#define QUESTIONS_PER_ZONE 60

static unsigned short generator[3];

static unsigned choose(unsigned bound)
{
    return (unsigned)nrand48(generator) % bound;
}

START_TEST(verdicts_agree_with_the_model)
{
    static model_zone zone;
    unsigned seen[MODEL_OUTCOMES] = {0};
    generator[2] = (unsigned short)_i;
    for (int zones = 0; zones < ZONES_PER_SEED; zones++) {
        model_make_zone(&zone, choose);
        for (int questions = 0; questions < QUESTIONS_PER_ZONE; questions++) {
            model_question question = model_make_question(choose);
            seen[model_look_up(&zone, &question)]++;
            const char *broken = model_try_honest_response(&zone, &question, choose);
            if (!broken)
                broken = model_try_hostile_response(&zone, &question, choose);
            if (broken)
                ck_abort_msg("zone %d, %s type %u: %s", zones, question.name, question.type,
                             broken);
        }
    }
    for (size_t outcome = 0; outcome < MODEL_OUTCOMES; outcome++)
        ck_assert_uint_gt(seen[outcome], 50);
}
END_TEST

Suite *pq5_test_suite(void)
{
    TCase *random_zones = tcase_create("random zones");
    tcase_add_loop_test(random_zones, verdicts_agree_with_the_model, 0, SEEDS);
    Suite *suite = suite_create("denial property");
    suite_add_tcase(suite, random_zones);
    return suite;
}
