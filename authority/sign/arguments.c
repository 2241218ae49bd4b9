#include "authority/base/options.h"
#include "authority/base/parallel.h"
#include "authority/base/text.h"
#include "authority/sign/job.h"

#include <time.h>

#define CLOCK_SKEW 3600
#define DEFAULT_VALIDITY (30 * 86400)
#define MAX_ITERATIONS 2500 /* RFC 5155 section 10.3 */

enum {
    OPTION_NSEC5 = PQ5_FIRST_LONG_OPTION,
    OPTION_NSEC3,
    OPTION_OPT_OUT,
    OPTION_SALT,
    OPTION_ITERATIONS,
    OPTION_PUBLISH,
    OPTION_GENERIC,
    OPTION_PREVIOUS,
    OPTION_SERIAL,
    OPTION_ZONEMD,
};

static const pq5_command command = {
    .help = "Usage: pq5-signzone [--nsec5 BASE | --nsec3] [OPTION]... ZONEFILE BASE...\n"
            "Sign a zone with the keys BASE..., of one algorithm or several. Denial is by NSEC\n"
            "unless an option says otherwise.\n\n"
            "  -f, --output FILE          the signed zone (default ZONEFILE.signed; - for stdout)\n"
            "  -o, --origin ZONE          the origin (default: the SOA's owner)\n"
            "      --nsec5 BASE           use NSEC5, with this NSEC5 key\n"
            "      --nsec3                use NSEC3\n"
            "      --salt HEX             NSEC3's salt (default none)\n"
            "      --iterations COUNT     NSEC3's extra iterations (default 0)\n"
            "      --opt-out              leave unsigned delegations out of the chain\n"
            "  -i, --inception TIME       start of validity (default -1h)\n"
            "  -e, --expiration TIME      end of validity (default +30d); a TIME is\n"
            "                             YYYYMMDD[HHMMSS] in UTC, Unix seconds, or an offset\n"
            "      --publish BASE         add a DNSKEY or NSEC5KEY without using it; repeatable\n"
            "      --previous FILE        keep what is still good of this earlier output\n"
            "      --serial POLICY        increment, unixtime or date (default: keep it)\n"
            "      --zonemd               add a ZONEMD digest\n"
            "      --generic              write the NSEC5 types in the syntax of RFC 3597\n"
            "  -j, --threads COUNT        default: one per processor\n"
            "  -q, --quiet                print only warnings and errors\n",
    .short_options = "f:o:i:e:j:qhV",
    .long_options =
        (const struct option[]){{"output", required_argument, NULL, 'f'},
                                {"origin", required_argument, NULL, 'o'},
                                {"nsec5", required_argument, NULL, OPTION_NSEC5},
                                {"nsec3", no_argument, NULL, OPTION_NSEC3},
                                {"salt", required_argument, NULL, OPTION_SALT},
                                {"iterations", required_argument, NULL, OPTION_ITERATIONS},
                                {"opt-out", no_argument, NULL, OPTION_OPT_OUT},
                                {"inception", required_argument, NULL, 'i'},
                                {"expiration", required_argument, NULL, 'e'},
                                {"publish", required_argument, NULL, OPTION_PUBLISH},
                                {"generic", no_argument, NULL, OPTION_GENERIC},
                                {"previous", required_argument, NULL, OPTION_PREVIOUS},
                                {"serial", required_argument, NULL, OPTION_SERIAL},
                                {"zonemd", no_argument, NULL, OPTION_ZONEMD},
                                {"threads", required_argument, NULL, 'j'},
                                {"quiet", no_argument, NULL, 'q'},
                                PQ5_LAST_OPTIONS},
};

typedef struct {
    pq5_sign_job *job;
    bool has_inception, has_fixed_expiration;
} argument_parser;

static void add_key(pq5_job_keys *keys, const char *base)
{
    keys->items = pq5_grow(keys->items, keys->count, sizeof *keys->items);
    keys->items[keys->count++] = (pq5_job_key){.base = base};
}

static void choose_chain(pq5_sign_job *job, uint16_t type)
{
    if (job->chain.type != LDNS_RR_TYPE_NSEC)
        pq5_usage_error("give one --nsec5 or --nsec3; --publish adds a second NSEC5 key");
    job->chain.type = type;
}

static void take_salt(pq5_sign_job *job)
{
    job->salt.size = 0;
    if (strcmp(optarg, "-") != 0 &&
        (!pq5_parse_hex(optarg, &job->salt) || job->salt.size > UINT8_MAX))
        pq5_usage_error("--salt takes up to 255 octets in hexadecimal, not '%.80s'", optarg);
    job->chain.salt = pq5_buffer_bytes(&job->salt);
}

static pq5_serial_policy serial_option(void)
{
    static const char *const policies[] = {"keep", "increment", "unixtime", "date"};
    for (size_t i = 0; i < PQ5_COUNT_OF(policies); i++) {
        if (strcasecmp(optarg, policies[i]) == 0)
            return (pq5_serial_policy)i;
    }
    pq5_usage_error("--serial takes increment, unixtime, date or keep, not '%s'", optarg);
}

static void take_option(argument_parser *parser, int option)
{
    pq5_sign_job *job = parser->job;
    switch (option) {
    case 'f':
        job->output = pq5_path_option("--output", job->output);
        break;
    case 'o':
        pq5_name_from_argument(&job->origin, optarg);
        break;
    case 'i':
        job->inception = pq5_time_option("--inception", job->now);
        parser->has_inception = true;
        break;
    case 'e':
        job->expiration = pq5_time_option("--expiration", job->now);
        job->has_expiration = true;
        parser->has_fixed_expiration = isdigit((unsigned char)*optarg);
        break;
    case 'j':
        pq5_set_thread_count(pq5_number_option("--threads", 1, PQ5_MAX_THREADS));
        break;
    case 'q':
        job->quiet = true;
        break;
    case OPTION_NSEC5:
        choose_chain(job, PQ5_TYPE_NSEC5);
        job->nsec5.base = optarg;
        break;
    case OPTION_NSEC3:
        choose_chain(job, LDNS_RR_TYPE_NSEC3);
        break;
    case OPTION_SALT:
        take_salt(job);
        break;
    case OPTION_ITERATIONS:
        job->chain.iterations = (uint16_t)pq5_number_option("--iterations", 0, MAX_ITERATIONS);
        break;
    case OPTION_OPT_OUT:
        job->opt_out = true;
        break;
    case OPTION_PUBLISH:
        add_key(&job->published, optarg);
        break;
    case OPTION_PREVIOUS:
        job->previous_path = pq5_path_option("--previous", job->previous_path);
        break;
    case OPTION_SERIAL:
        job->serial = serial_option();
        break;
    case OPTION_ZONEMD:
        job->zonemd = true;
        break;
    default:
        job->syntax = PQ5_SYNTAX_GENERIC;
    }
}

static void settle_validity(const argument_parser *parser)
{
    pq5_sign_job *job = parser->job;
    uint32_t now = job->now;
    if (!parser->has_inception) {
        bool expired = job->has_expiration && !pq5_time_is_before(now, job->expiration);
        job->inception = expired ? job->expiration - DEFAULT_VALIDITY : now - CLOCK_SKEW;
    }
    bool future = pq5_time_is_before(now, job->inception);
    if (!job->has_expiration)
        job->expiration = (future ? job->inception : now) + DEFAULT_VALIDITY;
    if (!pq5_time_is_before(job->inception, job->expiration))
        pq5_usage_error("the expiration must follow the inception, by less than 68 years");
    if (future)
        pq5_warn("the signatures are not valid yet");
    else if (pq5_time_is_before(job->expiration, now))
        pq5_warn("the signatures have expired already");
}

void pq5_job_parse_arguments(pq5_sign_job *job, int argc, char **argv)
{
    argument_parser parser = {.job = job};
    job->now = (uint32_t)time(NULL);
    job->chain.type = LDNS_RR_TYPE_NSEC;
    job->syntax = PQ5_SYNTAX_NAMED;
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;)
        take_option(&parser, option);
    if (argc - optind < 2)
        pq5_usage_error("give a zone file and at least one signing key");
    if (job->opt_out && job->chain.type == LDNS_RR_TYPE_NSEC)
        pq5_usage_error("--opt-out needs --nsec3 or --nsec5");
    if ((job->salt.size || job->chain.iterations) && job->chain.type != LDNS_RR_TYPE_NSEC3)
        pq5_usage_error("--salt and --iterations need --nsec3");
    if (job->chain.iterations > 0)
        pq5_warn("NSEC3 iterations over 0 protect nothing, and resolvers may treat the zone as "
                 "insecure or bogus (RFC 9276)");
    if (job->chain.type != PQ5_TYPE_NSEC5)
        job->syntax = PQ5_SYNTAX_GENERIC;
    settle_validity(&parser);
    job->spreads_expiration = job->previous_path && !parser.has_fixed_expiration;
    job->input = argv[optind];
    for (int i = optind + 1; i < argc; i++)
        add_key(&job->signing, argv[i]);
}
