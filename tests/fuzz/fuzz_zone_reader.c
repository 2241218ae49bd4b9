/* Any text as a zone file. What loads must print as text that loads to the same records. */
#include "authority/chain/plan.h"
#include "authority/zone/rules.h"
#include "authority/zone/slips.h"
#include "authority/zonefile/print.h"
#include "authority/zonefile/reader.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool load(pq5_zone *zone, pq5_bytes text)
{
    int file = memfd_create("zone", 0);
    require(file >= 0 && write(file, text.data, text.size) == (ssize_t)text.size);
    char *path = pq5_format("/proc/self/fd/%d", file);
    bool loaded = pq5_zone_load(zone, path, (pq5_bytes){0});
    free(path);
    close(file);
    return loaded;
}

static void check_round_trip(const pq5_zone *zone, pq5_syntax syntax)
{
    pq5_buffer text = {0};
    for (size_t i = 0; i < zone->record_count; i++)
        pq5_record_print(&text, &zone->records[i], syntax);
    pq5_zone copy = {0};
    require(load(&copy, pq5_buffer_bytes(&text)) && copy.record_count == zone->record_count);
    for (size_t i = 0; i < zone->record_count; i++) {
        const pq5_record *a = &zone->records[i];
        const pq5_record *b = &copy.records[i];
        require(a->type == b->type && a->ttl == b->ttl &&
                pq5_bytes_equal(pq5_record_owner(a), pq5_record_owner(b)) &&
                pq5_bytes_equal(pq5_record_rdata(a), pq5_record_rdata(b)));
    }
    pq5_zone_free(&copy);
    pq5_buffer_free(&text);
}

static void walk_chain(const pq5_zone *zone)
{
    pq5_chain chain = pq5_chain_collect(zone, pq5_zone_chain_parameters(zone));
    for (size_t i = 0; i < chain.count && pq5_chain_leads_on(&chain, i, zone->apex); i++)
        continue;
    free(pq5_chain_plan_list(zone, chain.parameters).members);
    free(chain.nodes);
}

/* The fuzzer must not open files of its choice. */
static bool may_include(const uint8_t *data, size_t size)
{
    static const char directive[] = "$include";
    for (size_t i = 0; i + strlen(directive) <= size; i++) {
        if (data[i] == '$' &&
            strncasecmp((const char *)data + i, directive, strlen(directive)) == 0)
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pq5_mute_reports();
    pq5_zone zone = {0};
    if (!may_include(data, size) && load(&zone, pq5_bytes_of(data, size))) {
        require(pq5_zone_check_rules(&zone) <= zone.record_count);
        pq5_zone_warn_of_slips(&zone);
        walk_chain(&zone);
        check_round_trip(&zone, size % 2 ? PQ5_SYNTAX_GENERIC : PQ5_SYNTAX_NAMED);
    }
    pq5_zone_free(&zone);
    return 0;
}
