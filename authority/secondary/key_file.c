/* The file of a TSIG key. Messages never quote it. */
#include "authority/base/report.h"
#include "authority/base/text.h"
#include "authority/secondary/tsig.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>

#define MAX_FILE_SIZE 8192
#define MAX_WORDS 16

typedef struct {
    const char *algorithm, *name, *secret;
} key_words;

/* More than MAX_WORDS if there are too many. Punctuation tells nothing that the words do not. */
static size_t split(char *text, const char *words[MAX_WORDS])
{
    static const char marks[] = " \t{};:\"'";
    size_t count = 0;
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        line[strcspn(line, "#")] = 0;
        /* Base64 has slashes too, so a comment must start a line or follow a statement. */
        for (char *at = line; (at = strstr(at, "//")); at++) {
            size_t before = (size_t)(at - line);
            while (before > 0 && strchr(" \t", line[before - 1]))
                before--;
            if (before == 0 || strchr(";{}", line[before - 1]))
                *at = 0;
        }
        for (const char *word; (word = strsep(&line, marks));) {
            if (*word && count++ < MAX_WORDS)
                words[count - 1] = word;
        }
    }
    return count;
}

static bool sort_words(const char *const *words, size_t count, key_words *key)
{
    if (count == 3) {
        *key = (key_words){words[0], words[1], words[2]};
        return true;
    }
    /* NSD's "key" is a heading, and BIND's comes before the name. */
    for (size_t i = count % 2; i + 1 < count && count <= MAX_WORDS; i += 2) {
        const char **field = strcasecmp(words[i], "algorithm") == 0 ? &key->algorithm
                             : strcasecmp(words[i], "secret") == 0  ? &key->secret
                             : strcasecmp(words[i], "key") == 0 || strcasecmp(words[i], "name") == 0
                                 ? &key->name
                                 : NULL;
        if (!field || *field)
            return false;
        *field = words[i + 1];
    }
    return key->algorithm && key->name && key->secret;
}

static bool set_name(pq5_name *name, const char *text)
{
    pq5_name typed;
    if (pq5_name_parse(&typed, text, PQ5_ROOT_NAME))
        return false;
    pq5_name_set_lower(name, pq5_name_bytes(&typed));
    return true;
}

static bool set_algorithm(pq5_tsig_key *key, const char *text)
{
    static const char *const digests[] = {"sha1", "sha224", "sha256", "sha384", "sha512"};
    for (size_t i = 0; i < PQ5_COUNT_OF(digests); i++) {
        if (strncasecmp(text, "hmac-", 5) == 0 && strcasecmp(text + 5, digests[i]) == 0)
            key->digest = digests[i];
    }
    return key->digest && set_name(&key->algorithm, text);
}

static const char *parse(pq5_tsig_key *key, char *text)
{
    const char *words[MAX_WORDS];
    key_words found = {0};
    if (!sort_words(words, split(text, words), &found))
        return "expected one TSIG key, as tsig-keygen writes it, or ALGORITHM:NAME:SECRET";
    if (!set_algorithm(key, found.algorithm))
        return "the algorithm is not hmac-sha1, -sha224, -sha256, -sha384 or -sha512";
    if (!set_name(&key->name, found.name))
        return "the key's name is not a domain name";
    return pq5_parse_base64(found.secret, &key->secret) ? NULL : "the secret is not base64";
}

bool pq5_tsig_key_read(pq5_tsig_key *key, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return pq5_fail("cannot read %s: %s", path, strerror(errno));
    setbuf(file, NULL);
    char text[MAX_FILE_SIZE + 1] = "";
    size_t size = fread(text, 1, MAX_FILE_SIZE, file);
    const char *problem = ferror(file)            ? strerror(errno)
                          : size == MAX_FILE_SIZE ? "it is too long for a TSIG key"
                                                  : parse(key, text);
    fclose(file);
    OPENSSL_cleanse(text, sizeof text);
    return !problem || pq5_fail_at((pq5_place){path, 0}, "%s", problem);
}
