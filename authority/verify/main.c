/* pq5-verify-zone */
#include "authority/base/options.h"
#include "authority/base/parallel.h"
#include "authority/base/text.h"
#include "authority/keys/algorithms.h"
#include "authority/verify/audit.h"
#include "authority/zone/rules.h"
#include "authority/zonefile/reader.h"

#include <time.h>

enum {
    OPTION_NSEC5_KEY = PQ5_FIRST_LONG_OPTION,
};

static const pq5_command command = {
    .help = "Usage: pq5-verify-zone [OPTION]... ZONEFILE\n"
            "Check a zone's signatures, its NSEC, NSEC3 or NSEC5 chain, and any ZONEMD digest.\n\n"
            "  -o, --origin ZONE          the origin (default: the SOA's owner)\n"
            "  -t, --time TIME            check validity then: YYYYMMDD[HHMMSS] in UTC,\n"
            "                             Unix seconds, or an offset such as +7d\n"
            "  -k, --anchor FILE          a key that this DS or DNSKEY file names must sign\n"
            "      --nsec5-key BASE       match each name with its NSEC5 record\n"
            "  -a, --algorithm N=SCHEME   the scheme of an algorithm number; repeatable\n"
            "  -j, --threads COUNT        default: one per processor\n"
            "  -q, --quiet                print only what is wrong\n",
    .short_options = "o:t:k:a:j:qhV",
    .long_options =
        (const struct option[]){{"origin", required_argument, NULL, 'o'},
                                {"time", required_argument, NULL, 't'},
                                {"anchor", required_argument, NULL, 'k'},
                                {"nsec5-key", required_argument, NULL, OPTION_NSEC5_KEY},
                                {"algorithm", required_argument, NULL, 'a'},
                                {"threads", required_argument, NULL, 'j'},
                                {"quiet", no_argument, NULL, 'q'},
                                PQ5_LAST_OPTIONS},
};

typedef struct {
    const char *zone_file, *anchor_file, *nsec5_base;
    pq5_name origin;
    bool quiet;
} audit_request;

static void assign_algorithm(pq5_algorithm_map *algorithms, const char *text)
{
    const char *mark = strchr(text, '=');
    char *number_text = pq5_format("%.*s", (int)strcspn(text, "="), text);
    uint8_t number;
    bool ok = mark && pq5_algorithm_parse_number(number_text, &number);
    free(number_text);
    const pq5_scheme *scheme = NULL;
    const char *problem = ok ? pq5_algorithm_parse_scheme(mark + 1, &scheme) : NULL;
    if (!ok || problem)
        pq5_usage_error("--algorithm takes NUMBER=SCHEME, such as 251=falcon512, not '%s'%s%s",
                        text, ok ? ": " : "", ok ? problem : "");
    algorithms->schemes[number] = scheme;
}

static audit_request parse_arguments(pq5_audit *audit, int argc, char **argv)
{
    audit_request request = {0};
    pq5_algorithm_map given = {0};
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;) {
        if (option == 'o')
            pq5_name_from_argument(&request.origin, optarg);
        else if (option == 't')
            audit->time = pq5_time_option("--time", (uint32_t)time(NULL));
        else if (option == 'k')
            request.anchor_file = pq5_path_option("--anchor", request.anchor_file);
        else if (option == 'a')
            assign_algorithm(&given, optarg);
        else if (option == 'j')
            pq5_set_thread_count(pq5_number_option("--threads", 1, PQ5_MAX_THREADS));
        else if (option == 'q')
            request.quiet = true;
        else
            request.nsec5_base = pq5_path_option("--nsec5-key", request.nsec5_base);
    }
    if (argc - optind != 1)
        pq5_usage_error("give one zone file");
    request.zone_file = argv[optind];
    pq5_algorithm_comments_read(&audit->algorithms, request.zone_file);
    for (size_t number = 0; number <= UINT8_MAX; number++) {
        if (given.schemes[number])
            audit->algorithms.schemes[number] = given.schemes[number];
    }
    return request;
}

static bool run(pq5_audit *audit, const audit_request *request, pq5_zone *anchors)
{
    const char *base = request->nsec5_base;
    if ((base && !pq5_key_read(&audit->nsec5_key, base, PQ5_TYPE_NSEC5KEY)) ||
        !pq5_zone_load(&audit->zone, request->zone_file, pq5_name_bytes(&request->origin)) ||
        (request->anchor_file && !pq5_zone_read(anchors, request->anchor_file, audit->zone.apex)))
        return false;
    audit->findings = (pq5_findings){&audit->zone, .count = pq5_zone_check_rules(&audit->zone)};
    pq5_audit_signatures(audit);
    pq5_audit_digest(audit);
    if (pq5_node_has(audit->zone.nodes, LDNS_RR_TYPE_DNSKEY)) {
        pq5_audit_chains(audit);
        if (request->anchor_file)
            pq5_audit_anchor(audit, anchors);
    }
    size_t count = audit->findings.count;
    return count == 0 ||
           pq5_fail("%s has %zu %s%s", PQ5_NAME_TEXT(audit->zone.apex), count,
                    count == 1 ? "fault" : "faults",
                    count > PQ5_MAX_PRINTED_FINDINGS ? ", of which the first are shown" : "");
}

static void print_verdict(const pq5_audit *audit)
{
    char expiration[PQ5_TIME_TEXT_SIZE];
    printf("%s is verified: %zu signatures, valid until %s, and a complete %s chain\n",
           PQ5_NAME_TEXT(audit->zone.apex), audit->signatures,
           pq5_time_text(audit->first_expiration, expiration), PQ5_TYPE_TEXT(audit->chain_type));
    if (audit->has_digest)
        puts("Its ZONEMD digest matches.");
    if (audit->hashes_unchecked)
        puts("Its flags and bitmaps were compared in sum; --nsec5-key checks them name by name.");
}

int main(int argc, char **argv)
{
    pq5_audit audit = {.time = (uint32_t)time(NULL)};
    pq5_algorithms_known(&audit.algorithms);
    audit_request request = parse_arguments(&audit, argc, argv);
    if (!request.quiet)
        pq5_enable_progress();
    pq5_zone anchors = {0};
    bool ok = run(&audit, &request, &anchors);
    if (ok && !request.quiet)
        print_verdict(&audit);
    pq5_zone_free(&anchors);
    pq5_zone_free(&audit.zone);
    pq5_key_free(&audit.nsec5_key);
    return ok ? PQ5_EXIT_OK : PQ5_EXIT_FAILURE;
}
