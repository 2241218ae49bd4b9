#include "plugin/nsec5/type_names.h"

#include "dns/nsec5_record.h"

static _Atomic bool names_enabled;
static _Thread_local bool names_hidden;

void pq5_enable_type_names(bool enabled)
{
    names_enabled = enabled;
}

void pq5_hide_type_names(bool hidden)
{
    names_hidden = hidden;
}

bool pq5_type_is_opaque(uint16_t type)
{
    return type >= PQ5_TYPE_NSEC5 && type <= PQ5_TYPE_NSEC5PROOF &&
           (!names_enabled || names_hidden);
}
