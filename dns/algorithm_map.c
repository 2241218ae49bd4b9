#include "dns/algorithm_map.h"

#include <stdlib.h>
#include <strings.h>

/* Of the root's reply with one DNSKEY and one RRSIG: header, question, OPT, and the two records. */
#define KEY_REPLY_OVERHEAD (12 + 5 + 11 + (11 + 4) + (11 + 19))

typedef struct {
    uint8_t number;
    const char *name;
} numbered_name;

typedef struct {
    const char *name;
    const numbered_name *rows;
    size_t count;
} row_set;

/* IANA's registry "DNS Security Algorithm Numbers". */
static const numbered_name mnemonics[] = {
    {1, "RSAMD5"},
    {2, "DH"},
    {3, "DSA"},
    {5, "RSASHA1"},
    {6, "DSA-NSEC3-SHA1"},
    {7, "RSASHA1-NSEC3-SHA1"},
    {8, "RSASHA256"},
    {10, "RSASHA512"},
    {12, "ECC-GOST"},
    {13, "ECDSAP256SHA256"},
    {14, "ECDSAP384SHA384"},
    {15, "ED25519"},
    {16, "ED448"},
    {17, "SM2SM3"},
    {18, "MLDSA44"},
    {23, "ECC-GOST12"},
    {252, "INDIRECT"},
    {253, "PRIVATEDNS"},
    {254, "PRIVATEOID"},
};

static const numbered_name iana_rows[] = {
    {5, "rsasha1"},          {7, "rsasha1-nsec3-sha1"}, {8, "rsasha256"}, {10, "rsasha512"},
    {13, "ecdsap256sha256"}, {14, "ecdsap384sha384"},   {15, "ed25519"},  {16, "ed448"},
    {18, "mldsa44"},
};

static const numbered_name nsec5_alias_rows[] = {
    {180, "rsasha256"}, {181, "ecdsap256sha256"}, {182, "ed25519"},
    {183, "mldsa44"},   {184, "falcon512"},
};

/* A scheme's first number is its usual one. Zones are signed with the others, which trouble BIND.
 */
static const numbered_name pq5_rows[] = {
    {166, "mldsa87"},           {167, "sphincs-sha2-128s"}, {168, "sphincs-sha2-128f"},
    {169, "sphincs-sha2-192s"}, {170, "slhdsa-sha2-128s"},  {171, "falcon512"},
    {172, "falcon1024"},        {173, "dilithium2"},        {174, "dilithium3"},
    {175, "dilithium5"},        {176, "mldsa65"},           {160, "falcon512"},
    {161, "falcon1024"},        {162, "dilithium2"},        {163, "dilithium3"},
    {164, "dilithium5"},        {165, "mldsa65"},
};

static const numbered_name oqs_bind_rows[] = {
    {17, "falcon512"},
    {18, "dilithium2"},
    {19, "sphincs-sha2-128s"},
};

static const numbered_name sidn_rows[] = {{251, "falcon512"}};

static const row_set presets[] = {
    {"pq5", pq5_rows, PQ5_COUNT_OF(pq5_rows)},
    {"oqs-bind", oqs_bind_rows, PQ5_COUNT_OF(oqs_bind_rows)},
    {"sidn", sidn_rows, PQ5_COUNT_OF(sidn_rows)},
};

static void add_rows(pq5_algorithm_map *map, const numbered_name *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        map->schemes[rows[i].number] = pq5_scheme_by_name(rows[i].name);
}

/* Zero, which is never an algorithm, if no row has the name. */
static uint8_t number_of(const char *name, const numbered_name *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(rows[i].name, name) == 0)
            return rows[i].number;
    return 0;
}

void pq5_algorithm_map_init(pq5_algorithm_map *map)
{
    *map = (pq5_algorithm_map){0};
    add_rows(map, iana_rows, PQ5_COUNT_OF(iana_rows));
}

void pq5_algorithm_map_add_nsec5_aliases(pq5_algorithm_map *map)
{
    add_rows(map, nsec5_alias_rows, PQ5_COUNT_OF(nsec5_alias_rows));
}

bool pq5_algorithm_map_add_preset(pq5_algorithm_map *map, const char *preset)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(presets); i++) {
        if (strcasecmp(presets[i].name, preset) == 0) {
            add_rows(map, presets[i].rows, presets[i].count);
            return true;
        }
    }
    return false;
}

uint8_t pq5_algorithm_usual_number(const pq5_scheme *scheme)
{
    uint8_t assigned = number_of(scheme->name, iana_rows, PQ5_COUNT_OF(iana_rows));
    return assigned ? assigned : number_of(scheme->name, pq5_rows, PQ5_COUNT_OF(pq5_rows));
}

bool pq5_algorithm_troubles_bind(uint8_t number)
{
    return number == 157 || (number >= 160 && number <= 165);
}

bool pq5_algorithm_fits_message(const pq5_scheme *scheme)
{
    return KEY_REPLY_OVERHEAD + scheme->key_size.min + scheme->signature_size.min <= UINT16_MAX;
}

const char *pq5_algorithm_parse_scheme(const char *text, const pq5_scheme **scheme)
{
    const char *problem = pq5_scheme_find(text, scheme);
    if (problem)
        return problem;
    if (!pq5_scheme_available(*scheme))
        return "the linked libraries lack this scheme";
    if (!pq5_algorithm_fits_message(*scheme))
        return "too large: its key and one signature cannot fit a DNS message (65535 bytes)";
    return NULL;
}

const char *pq5_algorithm_mnemonic(uint8_t number)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(mnemonics); i++)
        if (mnemonics[i].number == number)
            return mnemonics[i].name;
    return NULL;
}

bool pq5_algorithm_parse_number(const char *text, uint8_t *number)
{
    unsigned long value = number_of(text, mnemonics, PQ5_COUNT_OF(mnemonics));
    if (text[strspn(text, "0123456789")] == '\0')
        value = strtoul(text, NULL, 10);
    if (value == 0 || value > UINT8_MAX)
        return false;
    *number = (uint8_t)value;
    return true;
}
