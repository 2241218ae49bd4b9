/* Hooks for dump_cache and load_cache, which would otherwise carry verdicts over a change of
 * algorithms. Only the thread that serves unbound-control calls them. */
#ifndef PQ5_PLUGIN_ALGORITHM_CACHE_DUMP_HOOKS_H
#define PQ5_PLUGIN_ALGORITHM_CACHE_DUMP_HOOKS_H

#include "plugin/nsec5/type_names.h"

struct module_env;
struct packed_rrset_data;
struct reply_info;

/* Before a dump or a load. */
void pq5_begin_cache_transfer(const struct module_env *env);

/* The word that ends each RRset's header line, where stock Unbound ignores it. */
const char *pq5_dump_stamp(void);

/* These take the verdict away, unless the dump bears this resolver's stamp. */
void pq5_review_loaded_rrset(const char *header, struct packed_rrset_data *rrset);
void pq5_review_loaded_message(struct reply_info *message);

#endif
