/* Every RRSIG passes through here. Uses nothing that the patches add to Unbound's structures. */
#include "config.h"

#include "plugin/algorithm/counters.h"
#include "plugin/algorithm/hooks.h"
#include "sldns/sbuffer.h"
#include "validator/core/algorithm_table.h"
#include "validator/core/meter.h"
#include "validator/core/wildcard_memo.h"

static const char *scheme_name(size_t index)
{
    return index < pq5_scheme_count() ? pq5_scheme_at(index)->name : NULL;
}

#define BY_SCHEME .label = scheme_name, .max_members = PQ5_MAX_SCHEMES

pq5_counter pq5_algorithm_counters[PQ5_ALGORITHM_COUNTERS] = {
    [PQ5_SIGNATURES_CHECKED] = {.name = "num.sig.verify", BY_SCHEME},
    [PQ5_SIGNATURES_FAILED] = {.name = "num.sig.fail", BY_SCHEME},
    [PQ5_SIGNATURE_TIME] = {.name = "time.sig", BY_SCHEME, .nanoseconds = true},
    [PQ5_UNSUPPORTED_ALGORITHMS] = {.name = "num.algorithm.unsupported"},
};

/* The last one is Unbound's own wording, which log filters match. */
static char *const failure_texts[] = {
    [PQ5_VERIFY_ERROR] = "crypto library failed",
    [PQ5_VERIFY_BAD_KEY] = "key is malformed or has the wrong length",
    [PQ5_VERIFY_BAD_LENGTH] = "signature has the wrong length",
    [PQ5_VERIFY_INVALID] = "signature crypto failed",
};

int pq5_algorithm_supported(int number)
{
    if (number < 0 || number > UINT8_MAX)
        return 0;
    pq5_row_state state = pq5_algorithms()->states[number];
    return state == PQ5_ROW_DEFAULT ? -1 : state == PQ5_ROW_ON;
}

bool pq5_handles_algorithm(int number)
{
    return pq5_algorithm_supported(number) == 0 || pq5_algorithms()->map.schemes[number];
}

static void account(const pq5_scheme *scheme, pq5_bytes message, uint64_t ns,
                    pq5_verify_result result)
{
    size_t index = pq5_scheme_index(scheme);
    pq5_counter_add(&pq5_algorithm_counters[PQ5_SIGNATURES_CHECKED], index, 1);
    pq5_counter_add(&pq5_algorithm_counters[PQ5_SIGNATURE_TIME], index, ns);
    if (result != PQ5_VERIFY_VALID)
        pq5_counter_add(&pq5_algorithm_counters[PQ5_SIGNATURES_FAILED], index, 1);
    pq5_meter_signature(scheme, message, ns, result);
}

bool pq5_verify_signature(int number, pq5_bytes key, struct sldns_buffer *signed_data,
                          pq5_bytes signature, char **reason)
{
    const pq5_scheme *scheme = pq5_algorithm_table_scheme(pq5_algorithms(), (uint8_t)number);
    if (!scheme) {
        *reason = "algorithm is not enabled";
        return false;
    }
    pq5_bytes message =
        pq5_bytes_of(sldns_buffer_begin(signed_data), sldns_buffer_limit(signed_data));
    pq5_lru_key id;
    bool wildcard = pq5_wildcard_memo_identify(scheme, key, message, signature, &id);
    if (wildcard && pq5_wildcard_memo_has(&id)) {
        pq5_meter_valid_signature(scheme);
        return true;
    }

    uint64_t start = pq5_clock_ns();
    pq5_verify_result result = pq5_scheme_verify(scheme, key, message, signature);
    account(scheme, message, pq5_clock_ns() - start, result);
    if (result != PQ5_VERIFY_VALID)
        *reason = failure_texts[result];
    else if (wildcard)
        pq5_wildcard_memo_add(&id);
    return result == PQ5_VERIFY_VALID;
}
