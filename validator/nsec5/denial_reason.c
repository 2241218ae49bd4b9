#include "validator/nsec5/denial_reason.h"

static const char *const texts[] = {
    [PQ5_DENIAL_PROVEN] = "proven",
    [PQ5_DENIAL_OPT_OUT] = "an opt-out NSEC5 covers the next closer name",
    [PQ5_DENIAL_NO_NSEC5] = "no usable NSEC5 record",
    [PQ5_DENIAL_NO_PROOF] = "a needed NSEC5PROOF is missing",
    [PQ5_DENIAL_NOT_MATCHED] = "no NSEC5 matches the name, its wildcard or its closest encloser",
    [PQ5_DENIAL_NOT_COVERED] = "no NSEC5 covers the next closer name",
    [PQ5_DENIAL_OUTSIDE_ZONE] = "the name or its wildcard is outside the zone",
    [PQ5_DENIAL_NOT_OPT_OUT] = "the name has no NSEC5 and the covering NSEC5 is not opt-out",
    [PQ5_DENIAL_KEY_UNKNOWN] = "no NSEC5KEY has the key tag of the NSEC5",
    [PQ5_DENIAL_KEY_TAG_SHARED] = "two NSEC5KEYs share the key tag",
    [PQ5_DENIAL_KEY_ALGORITHM_UNKNOWN] = "the NSEC5KEY has an unknown algorithm",
    [PQ5_DENIAL_KEY_INVALID] = "the NSEC5KEY is malformed or outside the allowed sizes",
    [PQ5_DENIAL_PROOF_INVALID] = "the NSEC5PROOF does not verify",
    [PQ5_DENIAL_NAME_EXISTS] = "an NSEC5 shows that the next closer name exists",
    [PQ5_DENIAL_TYPE_EXISTS] = "the matching NSEC5 lists the type",
    [PQ5_DENIAL_CNAME_EXISTS] = "the matching NSEC5 lists CNAME",
    [PQ5_DENIAL_WILDCARD_EXISTS] = "the closest encloser has the wildcard flag",
    [PQ5_DENIAL_BELOW_DNAME] = "the closest encloser has a DNAME",
    [PQ5_DENIAL_PARENT_SIDE] = "the matching NSEC5 is the parent's side of a delegation",
    [PQ5_DENIAL_CHILD_SIDE] = "the NSEC5 of a zone's apex cannot deny its DS",
    [PQ5_DENIAL_LIBRARY_ERROR] = "the NSEC5PROOF could not be checked",
    [PQ5_DENIAL_WORK_LIMIT] = "too many NSEC5PROOF verifications",
};

const char *pq5_denial_reason_text(pq5_denial_reason reason)
{
    return texts[reason];
}

bool pq5_denial_reason_is_missing_record(pq5_denial_reason reason)
{
    return reason >= PQ5_DENIAL_NO_NSEC5 && reason <= PQ5_DENIAL_NOT_COVERED;
}
