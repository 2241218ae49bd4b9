/* Trust anchors none of whose algorithms is enabled. */
#include "config.h"

#include "plugin/algorithm/anchor_review.h"

#include "dns/dname.h"
#include "plugin/algorithm/explanation_hooks.h"
#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/key_records.h"
#include "sldns/rrdef.h"
#include "sldns/str2wire.h"
#include "util/data/dname.h"
#include "util/data/packed_rrset.h"
#include "util/log.h"
#include "validator/autotrust.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_anchor.h"
#include "validator/val_secalgo.h"

typedef struct {
    size_t keys, enabled, switched_off;
    pq5_key_name example; /* a post-quantum one if there is any */
} anchor_summary;

static const char *parse_dropped(const char *text, void *name)
{
    char owner[PQ5_DNAME_TEXT_SIZE];
    size_t size = PQ5_DNAME_MAX_SIZE;
    bool valid = sscanf(text, "trust anchor %1020s", owner) == 1 &&
                 sldns_str2wire_dname_buf(owner, name, &size) == 0;
    return valid ? NULL : "bad name";
}

/* Not the operator's to set. As an option, the list is replaced and freed with the configuration,
 * by every kind of reload. */
static const pq5_option dropped_anchors = {
    .type = PQ5_OPTION_LIST, .parse = parse_dropped, .parsed_size = PQ5_DNAME_MAX_SIZE};

const char *pq5_dropped_anchor_over(const struct config_file *cfg, uint8_t *name)
{
    for (const pq5_option_value *v = pq5_option_values(cfg, &dropped_anchors); v; v = v->next)
        if (dname_subdomain_c(name, (uint8_t *)v->parsed))
            return v->text;
    return NULL;
}

/* By the table, or else by any option that could add the number without overriding IANA. */
static bool means_post_quantum(uint8_t number)
{
    pq5_algorithm_map optional = {0};
    pq5_algorithm_map_add_preset(&optional, "pq5");
    pq5_algorithm_map_add_preset(&optional, "sidn");
    pq5_algorithm_map_add_nsec5_aliases(&optional);
    const pq5_scheme *scheme = pq5_algorithms()->map.schemes[number];
    if (!scheme)
        scheme = optional.schemes[number];
    return scheme && scheme->post_quantum;
}

static void add_key(anchor_summary *summary, pq5_key_name key)
{
    if (summary->keys++ == 0 || means_post_quantum(key.algorithm))
        summary->example = key;
    summary->enabled += dnskey_algo_id_is_supported(key.algorithm) != 0;
    summary->switched_off += pq5_algorithms()->states[key.algorithm] == PQ5_ROW_OFF;
}

/* Anchors under RFC 5011 have their RRsets by now, the others only a list. */
static anchor_summary summarize(const struct trust_anchor *anchor)
{
    anchor_summary summary = {0};
    for (const struct ta_key *key = anchor->keylist; key; key = key->next)
        add_key(&summary, pq5_record_key(key->type, pq5_bytes_of(key->data, key->len)));
    for (size_t i = 0; i < pq5_record_count(anchor->ds_rrset); i++)
        add_key(&summary, pq5_key_at(anchor->ds_rrset, i));
    for (size_t i = 0; i < pq5_record_count(anchor->dnskey_rrset); i++)
        add_key(&summary, pq5_key_at(anchor->dnskey_rrset, i));
    return summary;
}

/* The daemon carries on, as stock Unbound would with the same file. */
static bool note_unusable(const struct trust_anchor *anchor, pq5_key_name key,
                          struct config_file *cfg)
{
    char name[PQ5_DNAME_TEXT_SIZE], text[PQ5_DNAME_TEXT_SIZE + 128];
    snprintf(text, sizeof text, "trust anchor %s has no enabled algorithm (%s)",
             pq5_dname_text(pq5_bytes_of(anchor->name, anchor->namelen), name),
             pq5_describe_key(key).text);
    if (means_post_quantum(key.algorithm)) {
        log_err("post-quantum %s: enable it with val-algorithm, val-algorithm-preset or "
                "val-nsec5, or remove the anchor",
                text);
        if (pq5_only_checking())
            return false;
    } else {
        log_warn("%s", text);
    }
    pq5_option_error error;
    return pq5_option_set(cfg, &dropped_anchors, text, &error);
}

/* Unbound drops only fixed anchors. One under RFC 5011 would stay and make its whole tree bogus,
 * which is not what switching an algorithm off asks for. Its file is left as it is. */
static void drop_tracked_anchor(struct val_anchors *anchors, struct trust_anchor *anchor)
{
    rbtree_delete(anchors->tree, anchor);
    rbtree_delete(&anchors->autr->probe, anchor);
    autr_point_delete(anchor);
}

static bool review(struct val_anchors *anchors, struct trust_anchor *anchor,
                   struct config_file *cfg)
{
    lock_basic_lock(&anchor->lock);
    anchor_summary summary = summarize(anchor);
    bool unusable = summary.keys > 0 && summary.enabled == 0;
    bool acceptable = !unusable || note_unusable(anchor, summary.example, cfg);
    bool drop = unusable && summary.switched_off > 0 && anchor->autr;
    lock_basic_unlock(&anchor->lock);
    if (drop)
        drop_tracked_anchor(anchors, anchor);
    return acceptable;
}

bool pq5_review_anchors(struct val_anchors *anchors, struct config_file *cfg)
{
    bool acceptable = true;
    lock_basic_lock(&anchors->lock);
    for (rbnode_type *node = rbtree_first(anchors->tree), *next; node != RBTREE_NULL; node = next) {
        next = rbtree_next(node);
        acceptable &= review(anchors, (struct trust_anchor *)node, cfg);
    }
    lock_basic_unlock(&anchors->lock);
    return acceptable;
}
