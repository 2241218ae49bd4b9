#include "authority/sk/keygen.h"

#include "authority/base/memory.h"
#include "authority/base/options.h"
#include "authority/base/output_file.h"
#include "authority/sk/arguments.h"
#include "authority/sk/master_keys.h"
#include "transport/sk/file.h"

#include <openssl/rand.h>
#include <sys/time.h>
#include <time.h>

#define DEFAULT_LIFETIME (30 * 86400)
#define OPTION_PREFIX "--sk-"

enum {
    OPTION_MASTER = PQ5_FIRST_LONG_OPTION,
    OPTION_TICKET,
    OPTION_LIFETIME,
};

static const pq5_command command = {
    .help =
        "Usage:\n" PQ5_SK_KEYGEN_USAGE "Write a secret file for SK-DNSSEC, and print its name.\n\n"
        "      --sk-master            make a master key, for the zone's servers and its parent's\n"
        "      --sk-ticket FILE       issue one resolver's first ticket under this master key\n"
        "      --sk-lifetime TIME     of the ticket, such as 3600 or 12h (default 30d)\n"
        "  -d, --directory DIR        write the file there\n",
    .short_options = "d:hV",
    .long_options =
        (const struct option[]){{"sk-master", no_argument, NULL, OPTION_MASTER},
                                {"sk-ticket", required_argument, NULL, OPTION_TICKET},
                                {"sk-lifetime", required_argument, NULL, OPTION_LIFETIME},
                                {"directory", required_argument, NULL, 'd'},
                                PQ5_LAST_OPTIONS},
};

typedef struct {
    bool wants_master;
    const char *master_path, *directory;
    uint32_t lifetime; /* 0 unless given */
    pq5_name zone;
} request;

bool pq5_sk_keygen_is_asked_for(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strncmp(argv[i], OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0)
            return true;
    return false;
}

static request parse_arguments(int argc, char **argv)
{
    request asked = {0};
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;) {
        if (option == OPTION_MASTER)
            asked.wants_master = true;
        else if (option == OPTION_TICKET)
            asked.master_path = optarg;
        else if (option == 'd')
            asked.directory = pq5_path_option("--directory", asked.directory);
        else
            asked.lifetime = pq5_sk_lifetime_option();
    }
    if (asked.wants_master == (asked.master_path != NULL))
        pq5_usage_error("give either --sk-master or --sk-ticket");
    if (asked.wants_master && asked.lifetime)
        pq5_usage_error("--sk-lifetime applies to a ticket");
    if (argc - optind != asked.wants_master)
        pq5_usage_error("give one zone name with --sk-master, and none with --sk-ticket");
    if (asked.wants_master)
        pq5_name_from_argument(&asked.zone, argv[optind]);
    return asked;
}

static bool make_master(pq5_sk_file *file)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    file->time = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec;
    return (RAND_bytes((uint8_t *)&file->key_id, sizeof file->key_id) == 1 &&
            RAND_priv_bytes(file->secret.bytes, sizeof file->secret) == 1) ||
           pq5_fail("cannot generate a master key");
}

/* Also learns the zone. */
static bool make_ticket(request *asked, pq5_sk_file *file)
{
    pq5_sk_zone_key key;
    if (!pq5_sk_zone_key_read(&key, asked->master_path))
        return false;
    uint32_t expiry = (uint32_t)time(NULL) + (asked->lifetime ? asked->lifetime : DEFAULT_LIFETIME);
    pq5_sk_credential issued;
    if (!pq5_sk_issue(&key.master, pq5_name_bytes(&key.zone), expiry, &issued))
        return pq5_fail("cannot issue a ticket");
    *file = (pq5_sk_file){.key_id = key.master.id, .time = expiry, .secret = issued.key};
    memcpy(file->random, issued.ticket.random, sizeof file->random);
    asked->zone = key.zone;
    return true;
}

/* Kexample.+sk+ID.master, or Kexample.+sk+ID+RANDOM.ticket. */
static char *path_of(const request *asked, const pq5_sk_file *file)
{
    char ending[sizeof "+01234567.ticket"] = PQ5_SK_MASTER_SUFFIX;
    if (!asked->wants_master)
        snprintf(ending, sizeof ending, "+%08x.ticket", pq5_read_u32(file->random));
    char *stem = pq5_key_path_stem(asked->directory, pq5_name_bytes(&asked->zone));
    char *path = pq5_format("%s+sk+%010u%s", stem, file->key_id, ending);
    free(stem);
    return path;
}

int pq5_sk_keygen(int argc, char **argv)
{
    request asked = parse_arguments(argc, argv);
    pq5_sk_file file = {0};
    if (!(asked.wants_master ? make_master(&file) : make_ticket(&asked, &file)))
        return PQ5_EXIT_FAILURE;
    pq5_dname_text(pq5_name_bytes(&asked.zone), file.zone);
    char text[PQ5_SK_FILE_MAX_SIZE];
    pq5_sk_file_kind kind = asked.wants_master ? PQ5_SK_MASTER_FILE : PQ5_SK_TICKET_FILE;
    char *path = path_of(&asked, &file);
    bool ok = pq5_create_file(path, pq5_sk_file_print(kind, &file, text), 0600);
    if (ok)
        puts(path);
    free(path);
    return ok ? PQ5_EXIT_OK : PQ5_EXIT_FAILURE;
}
