#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/support/support.h"

int main(void)
{
    /* Check's own four seconds are too few under a sanitizer or on a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "600", 0);

    SRunner *runner = srunner_create(pq5_test_suite());
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    printf("%d passed, %d failed, %u skipped\n", run - failed, failed, pq5_test_skip_count());
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
