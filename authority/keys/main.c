/* pq5-keygen */
#include "authority/base/memory.h"
#include "authority/base/options.h"
#include "authority/keys/algorithms.h"
#include "authority/keys/key.h"
#include "authority/keys/paths.h"
#include "authority/sk/keygen.h"
#include "crypto/catalogue/catalogue.h"

#define DEFAULT_RSA_BITS 2048
#define MIN_RSA_BITS 1024
#define MIN_NSEC5_RSA_BITS 2048
#define MAX_RSA_BITS 4096

/* A new key whose files exist already has an old key's tag, and is thrown away. */
#define MAX_ATTEMPTS 16

enum {
    OPTION_NSEC5 = PQ5_FIRST_LONG_OPTION,
    OPTION_NUMBER,
    OPTION_LIST,
};

static const pq5_command command = {
    .help = "Usage: pq5-keygen -a SCHEME [-k] [OPTION]... ZONE\n"
            "       pq5-keygen --nsec5 p256|ed25519|rsa [OPTION]... ZONE\n" PQ5_SK_KEYGEN_USAGE
            "Make a DNSSEC or NSEC5 key. Writes BASE.key and BASE.private, and prints BASE.\n\n"
            "  -a, --algorithm SCHEME     a scheme's name, an algorithm number or a mnemonic;\n"
            "                             oqs:NAME or openssl:NAME, with --number;\n"
            "                             180 to 184 are the numbers for NSEC5 zones\n"
            "  -k, --ksk                  make a key-signing key, and write BASE.ds too\n"
            "      --number NUMBER        give the key this algorithm number instead\n"
            "      --nsec5 VRF            make an NSEC5 key\n"
            "  -b, --bits BITS            size of an RSA key (default 2048)\n"
            "  -d, --directory DIR        write the files there\n"
            "      --list                 list the schemes, with their numbers and sizes\n",
    .short_options = "a:kb:d:hV",
    .long_options = (const struct option[]){{"algorithm", required_argument, NULL, 'a'},
                                            {"ksk", no_argument, NULL, 'k'},
                                            {"number", required_argument, NULL, OPTION_NUMBER},
                                            {"nsec5", required_argument, NULL, OPTION_NSEC5},
                                            {"bits", required_argument, NULL, 'b'},
                                            {"directory", required_argument, NULL, 'd'},
                                            {"list", no_argument, NULL, OPTION_LIST},
                                            PQ5_LAST_OPTIONS},
};

typedef struct {
    pq5_name zone;
    const pq5_scheme *scheme;
    const pq5_vrf *vrf;
    uint8_t number, chosen_number;
    bool key_signing;
    unsigned bits;
    const char *directory;
} key_request;

static void print_sizes(pq5_size_range range)
{
    char *text = range.min == range.max ? pq5_format("%zu", range.min)
                                        : pq5_format("%zu-%zu", range.min, range.max);
    printf(" %9s", text);
    free(text);
}

static void print_scheme(const char *number, const pq5_scheme *scheme, const char *remark)
{
    printf("%3s %-32s", number, scheme->name);
    print_sizes(scheme->key_size);
    print_sizes(scheme->signature_size);
    printf("  %s%s%s\n", scheme->post_quantum ? "post-quantum" : "classical", remark,
           pq5_scheme_available(scheme) ? "" : " (unavailable)");
}

static void print_library_scheme(const pq5_scheme *scheme)
{
    if (pq5_algorithm_fits_message(scheme))
        print_scheme("-", scheme, "");
}

static _Noreturn void list_algorithms(void)
{
    pq5_algorithm_map known;
    pq5_algorithms_known(&known);
    printf("%3s %-32s %9s %9s\n", "no.", "scheme", "key", "signature");
    for (uint8_t number = 1; number != 0; number++) {
        char digits[sizeof "255"];
        snprintf(digits, sizeof digits, "%u", number);
        const char *remark = pq5_algorithm_troubles_bind(number) ? " (BIND fails it)" : "";
        if (pq5_algorithm_is_nsec5_alias(number))
            remark = " (NSEC5 alias)";
        if (known.schemes[number])
            print_scheme(digits, known.schemes[number], remark);
    }
    pq5_catalogue_list(print_library_scheme);
    exit(PQ5_EXIT_OK);
}

static void choose_scheme(key_request *request, const char *text)
{
    pq5_algorithm_map known;
    pq5_algorithms_known(&known);
    request->scheme = pq5_scheme_by_name(text);
    const char *problem =
        strchr(text, ':') ? pq5_algorithm_parse_scheme(text, &request->scheme) : NULL;
    if (problem)
        pq5_usage_error("%s: %s", text, problem);
    if (request->scheme)
        request->number = pq5_algorithm_usual_number(request->scheme);
    else if (pq5_algorithm_parse_number(text, &request->number))
        request->scheme = known.schemes[request->number];
    if (!request->scheme)
        pq5_usage_error("unknown algorithm '%s'; --list shows the known ones", text);
}

/* On a number that already means the scheme, the key is an ordinary one, which any build reads. */
static void choose_number(key_request *request)
{
    pq5_algorithm_map known;
    pq5_algorithms_known(&known);
    request->number = request->chosen_number;
    if (pq5_scheme_equal(known.schemes[request->number], request->scheme))
        request->scheme = known.schemes[request->number];
}

static void take_option(key_request *request, int option)
{
    switch (option) {
    case 'a':
        choose_scheme(request, optarg);
        break;
    case 'k':
        request->key_signing = true;
        break;
    case 'b':
        request->bits = pq5_number_option("--bits", MIN_RSA_BITS, MAX_RSA_BITS);
        break;
    case 'd':
        request->directory = pq5_path_option("--directory", request->directory);
        break;
    case OPTION_NUMBER:
        request->chosen_number = (uint8_t)pq5_number_option("--number", 2, UINT8_MAX);
        break;
    case OPTION_NSEC5:
        request->vrf = pq5_vrf_by_name(optarg);
        if (!request->vrf)
            pq5_usage_error("--nsec5 takes p256, ed25519 or rsa, not '%s'", optarg);
        break;
    default:
        list_algorithms();
    }
}

static key_request parse_arguments(int argc, char **argv)
{
    key_request request = {.bits = DEFAULT_RSA_BITS};
    for (int option; (option = pq5_next_option(&command, argc, argv)) != -1;)
        take_option(&request, option);
    if (!request.scheme == !request.vrf)
        pq5_usage_error("give either -a or --nsec5");
    if (request.vrf && (request.key_signing || request.chosen_number))
        pq5_usage_error("-k and --number do not apply to an NSEC5 key");
    if (request.vrf && request.bits < MIN_NSEC5_RSA_BITS)
        pq5_usage_error("an RSA key for NSEC5 has at least %d bits", MIN_NSEC5_RSA_BITS);
    if (argc - optind != 1)
        pq5_usage_error("give one zone name");
    pq5_name_from_argument(&request.zone, argv[optind]);
    if (request.vrf && request.zone.size > PQ5_NSEC5_MAX_ZONE_SIZE)
        pq5_usage_error("the name of an NSEC5 zone has at most %d octets; this one has %u",
                        PQ5_NSEC5_MAX_ZONE_SIZE, request.zone.size);
    if (request.chosen_number)
        choose_number(&request);
    if (request.scheme && request.number == 0)
        pq5_usage_error("%s has no algorithm number; give one with --number", request.scheme->name);
    return request;
}

static bool generate_signing_key(const key_request *request, pq5_key *key)
{
    if (!pq5_scheme_available(request->scheme))
        return pq5_fail("%s is unavailable: the linked libraries lack it", request->scheme->name);
    key->type = LDNS_RR_TYPE_DNSKEY;
    key->signer = pq5_signer_generate(request->scheme, request->bits);
    if (!key->signer)
        return pq5_fail("cannot generate a key for %s", request->scheme->name);
    pq5_buffer_add_u16(&key->rdata,
                       LDNS_KEY_ZONE_KEY | (request->key_signing ? LDNS_KEY_SEP_KEY : 0));
    pq5_buffer_add_u8(&key->rdata, LDNS_DNSSEC_KEYPROTO);
    pq5_buffer_add_u8(&key->rdata, request->number);
    pq5_buffer_add(&key->rdata, pq5_signer_public_key(key->signer));
    return true;
}

static bool generate_nsec5_key(const key_request *request, pq5_key *key)
{
    key->type = PQ5_TYPE_NSEC5KEY;
    key->prover = pq5_prover_generate(request->vrf, request->bits);
    if (!key->prover)
        return pq5_fail("cannot generate an NSEC5 key for %s", request->vrf->name);
    pq5_buffer_add_u8(&key->rdata, request->vrf->algorithm);
    pq5_buffer_add(&key->rdata, pq5_prover_public_key(key->prover));
    return true;
}

/* Kexample.com.+013+12345 or Kexample.com.+nsec5+12345. */
static char *base_name(const key_request *request, const pq5_key *key)
{
    char kind[] = "nsec5";
    if (key->signer)
        snprintf(kind, sizeof kind, "%03u", request->number);
    char *stem = pq5_key_path_stem(request->directory, pq5_name_bytes(&key->zone));
    char *base = pq5_format("%s+%s+%05u", stem, kind, pq5_key_tag_of(key));
    free(stem);
    return base;
}

/* Sets `taken` if the key's file names are. */
static bool make_key(const key_request *request, bool *taken)
{
    pq5_key key = {.zone = request->zone, .scheme = request->scheme, .vrf = request->vrf};
    bool ok = key.vrf ? generate_nsec5_key(request, &key) : generate_signing_key(request, &key);
    char *base = ok ? base_name(request, &key) : NULL;
    *taken = ok && pq5_key_files_exist(base);
    ok = ok && !*taken && pq5_key_write(&key, base);
    if (ok)
        puts(base);
    free(base);
    pq5_key_free(&key);
    return ok;
}

int main(int argc, char **argv)
{
#ifdef PQ5_SK_DNSSEC
    if (pq5_sk_keygen_is_asked_for(argc, argv))
        return pq5_sk_keygen(argc, argv);
#endif
    key_request request = parse_arguments(argc, argv);
    bool taken = true;
    for (int attempt = 0; taken && attempt < MAX_ATTEMPTS; attempt++) {
        if (make_key(&request, &taken))
            return PQ5_EXIT_OK;
    }
    if (taken)
        pq5_fail("%d new keys in a row had the tags of existing files", MAX_ATTEMPTS);
    return PQ5_EXIT_FAILURE;
}
