#include "tests/unit/support/acvp.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *path(void)
{
    static char text[PATH_MAX];
    const char *folder = getenv("PQ5_ACVP");
    snprintf(text, sizeof text, "%s/ML-DSA-sigVer-FIPS204/internalProjection.json",
             folder ? folder : "$PQ5_ACVP");
    return text;
}

bool acvp_available(void)
{
    if (access(path(), R_OK) == 0)
        return true;
    pq5_test_skip("tests on NIST's ML-DSA vectors", path());
    return false;
}

size_t acvp_for_each(bool (*visit)(const acvp_case *test))
{
    const json_t *groups = json_object_get(pq5_test_load_json(path()), "testGroups");
    size_t taken = 0;
    for (size_t g = 0; g < json_array_size(groups); g++) {
        const json_t *group = json_array_get(groups, g);
        const json_t *tests = json_object_get(group, "tests");
        const char *prehash = pq5_test_json_text(group, "preHash");
        for (size_t t = 0; strcmp(prehash, "preHash") != 0 && t < json_array_size(tests); t++) {
            const json_t *test = json_array_get(tests, t);
            taken += visit(&(acvp_case){.parameter_set = pq5_test_json_text(group, "parameterSet"),
                                        .fields = test,
                                        .key = pq5_test_json_hex(test, "pk"),
                                        .signature = pq5_test_json_hex(test, "signature"),
                                        .valid = json_is_true(json_object_get(test, "testPassed")),
                                        .pure = strcmp(prehash, "pure") == 0});
        }
    }
    return taken;
}
