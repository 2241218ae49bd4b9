#include "plugin/service/hooks.h"

#include <oqs/common.h>
#include <stdio.h>

const char *pq5_version(void)
{
    return "pq5 " PQ5_VERSION;
}

void pq5_print_versions(void)
{
    printf("%s\nliboqs %s\n", pq5_version(), OQS_version());
}
