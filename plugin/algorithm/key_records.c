#include "config.h"

#include "plugin/algorithm/key_records.h"

#include "plugin/core/rrset_subset.h"
#include "sldns/keyraw.h"
#include "sldns/rrdef.h"
#include "util/data/packed_rrset.h"
#include "util/regional.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_secalgo.h"
#include "validator/val_sigcrypt.h"

/* RFC 4034 sections 2.1, 3.1 and 5.1. */
enum {
    LENGTH_SIZE = 2,
    KEY_FIELDS_SIZE = 4,
    DNSKEY_ALGORITHM = 3,
    DS_ALGORITHM = 2,
    RRSIG_ALGORITHM = 2,
    RRSIG_TAG = 16,
};

pq5_key_text pq5_describe_key(pq5_key_name key)
{
    const pq5_scheme *scheme = pq5_algorithms()->map.schemes[key.algorithm];
    const char *name = scheme ? scheme->name : pq5_algorithm_mnemonic(key.algorithm);
    pq5_key_text result;
    snprintf(result.text, sizeof result.text, "algorithm %u%s%s, key tag %u", key.algorithm,
             name ? " " : "", name ? name : "", key.tag);
    return result;
}

pq5_key_name pq5_record_key(uint16_t type, pq5_bytes record)
{
    size_t needed = type == LDNS_RR_TYPE_RRSIG ? RRSIG_TAG + sizeof(uint16_t) : KEY_FIELDS_SIZE;
    if (record.size < LENGTH_SIZE + needed)
        return (pq5_key_name){0};
    pq5_bytes rdata = pq5_bytes_from(record, LENGTH_SIZE);
    if (type == LDNS_RR_TYPE_RRSIG)
        return (pq5_key_name){rdata.data[RRSIG_ALGORITHM], pq5_read_u16(rdata.data + RRSIG_TAG)};
    if (type == LDNS_RR_TYPE_DS)
        return (pq5_key_name){rdata.data[DS_ALGORITHM], pq5_read_u16(rdata.data)};
    return (pq5_key_name){rdata.data[DNSKEY_ALGORITHM],
                          sldns_calc_keytag_raw((uint8_t *)rdata.data, rdata.size)};
}

size_t pq5_record_count(const struct ub_packed_rrset_key *set)
{
    const struct packed_rrset_data *data = set ? set->entry.data : NULL;
    return data ? data->count : 0;
}

pq5_key_name pq5_key_at(const struct ub_packed_rrset_key *set, size_t index)
{
    const struct packed_rrset_data *data = set->entry.data;
    return pq5_record_key(index < data->count ? ntohs(set->rk.type) : LDNS_RR_TYPE_RRSIG,
                          pq5_bytes_of(data->rr_data[index], data->rr_len[index]));
}

bool pq5_is_post_quantum(int algorithm)
{
    const pq5_scheme *scheme = pq5_algorithm_table_scheme(pq5_algorithms(), (uint8_t)algorithm);
    return scheme && scheme->post_quantum;
}

bool pq5_needs_post_quantum(const uint8_t *needs)
{
    while (*needs && !pq5_is_post_quantum(*needs))
        needs++;
    return *needs != 0;
}

static bool offers_signature(const struct ub_packed_rrset_key *set, bool post_quantum)
{
    const struct packed_rrset_data *data = set->entry.data;
    for (size_t i = 0; i < data->rrsig_count; i++) {
        uint8_t algorithm = pq5_key_at(set, data->count + i).algorithm;
        if (dnskey_algo_id_is_supported(algorithm) &&
            pq5_is_post_quantum(algorithm) == post_quantum)
            return true;
    }
    return false;
}

bool pq5_offers_post_quantum_signature(const struct ub_packed_rrset_key *set)
{
    return offers_signature(set, true);
}

bool pq5_offers_classical_signature(const struct ub_packed_rrset_key *set)
{
    return offers_signature(set, false);
}

pq5_key_name pq5_likely_post_quantum_signer(struct ub_packed_rrset_key *keys)
{
    pq5_key_name found = {0};
    for (size_t i = 0; i < pq5_record_count(keys); i++) {
        if (!pq5_is_post_quantum(dnskey_get_algo(keys, i)))
            continue;
        found = pq5_key_at(keys, i);
        if (!(dnskey_get_flags(keys, i) & LDNS_KEY_SEP_KEY))
            break;
    }
    return found;
}

static bool record_is_post_quantum(struct ub_packed_rrset_key *set, size_t index)
{
    return pq5_is_post_quantum(pq5_key_at(set, index).algorithm) &&
           (ntohs(set->rk.type) != LDNS_RR_TYPE_DS || ds_digest_algo_is_supported(set, index));
}

size_t pq5_count_post_quantum(struct ub_packed_rrset_key *set)
{
    size_t count = 0;
    for (size_t i = 0; i < pq5_record_count(set); i++)
        count += record_is_post_quantum(set, i);
    return count;
}

static bool record_is_of_kind(struct ub_packed_rrset_key *set, size_t index,
                              const void *post_quantum)
{
    return record_is_post_quantum(set, index) == *(const bool *)post_quantum;
}

struct ub_packed_rrset_key *pq5_select_keys(struct ub_packed_rrset_key *set, bool post_quantum,
                                            struct regional *region)
{
    struct ub_packed_rrset_key *copy = regional_alloc_zero(region, sizeof *copy);
    if (!copy)
        return NULL;
    copy->rk = set->rk;
    copy->entry.key = copy;
    copy->entry.data = pq5_rrset_subset(set, record_is_of_kind, &post_quantum, region);
    return copy->entry.data ? copy : NULL;
}
