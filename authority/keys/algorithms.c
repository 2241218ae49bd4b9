#include "authority/keys/algorithms.h"

#include "authority/base/memory.h"
#include "authority/zone/rrsig.h"

#include <sys/stat.h>

#define COMMENT "; pq5: algorithm "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void pq5_algorithms_known(pq5_algorithm_map *map)
{
    pq5_algorithm_map_init(map);
    pq5_algorithm_map_add_preset(map, "pq5");
    pq5_algorithm_map_add_nsec5_aliases(map);
}

bool pq5_algorithm_is_nsec5_alias(uint8_t number)
{
    pq5_algorithm_map aliases = {0};
    pq5_algorithm_map_add_nsec5_aliases(&aliases);
    return aliases.schemes[number] != NULL;
}

static bool is_assigned(uint8_t number)
{
    pq5_algorithm_map iana;
    pq5_algorithm_map_init(&iana);
    return iana.schemes[number] != NULL;
}

void pq5_algorithm_comment_print(pq5_buffer *out, pq5_algorithm_map *known, const pq5_key *key)
{
    uint8_t number = pq5_dnskey_parse(pq5_buffer_bytes(&key->rdata)).algorithm;
    if (is_assigned(number) || pq5_scheme_equal(known->schemes[number], key->scheme))
        return;
    known->schemes[number] = key->scheme;
    char *line = pq5_format(COMMENT "%u is %s\n", number, key->scheme->name);
    pq5_buffer_add_text(out, line);
    free(line);
}

static void read_comment(pq5_algorithm_map *known, const char *text, pq5_place place)
{
    char digits[4], name[64];
    uint8_t number;
    if (sscanf(text, COMMENT "%3[0-9] is %63s", digits, name) != 2 ||
        !pq5_algorithm_parse_number(digits, &number))
        return;
    const pq5_scheme *scheme = NULL;
    const char *problem =
        is_assigned(number) ? "IANA has assigned it" : pq5_algorithm_parse_scheme(name, &scheme);
    if (problem)
        pq5_warn_at(place, "algorithm %u is not taken for %s: %s", number, name, problem);
    else
        known->schemes[number] = scheme;
}

void pq5_algorithm_comments_read(pq5_algorithm_map *known, const char *path)
{
    /* What is read from a pipe would be missing from the zone. */
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char *line = NULL;
    size_t room = 0;
    for (pq5_place place = {path, 1}; getline(&line, &room, file) > 0; place.line++) {
        const char *text = line + strspn(line, BYTE_ORDER_MARK " \t\r\n");
        if (*text && *text != ';')
            break;
        read_comment(known, text, place);
    }
    free(line);
    fclose(file);
}
