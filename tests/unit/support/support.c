#include "tests/unit/support/support.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned skip_count;

void *pq5_test_keep(void *memory)
{
    static struct kept {
        struct kept *next;
        void *memory;
    } *volatile list;
    struct kept *entry = malloc(sizeof *entry);
    if (!entry || !memory)
        abort();
    *entry = (struct kept){list, memory};
    list = entry;
    return memory;
}

void pq5_test_skip(const char *tests, const char *missing)
{
    printf("SKIPPED %s: missing %s\n", tests, missing);
    fflush(stdout);
    skip_count++;
}

unsigned pq5_test_skip_count(void)
{
    return skip_count;
}

const char *pq5_test_vector_path(const char *file)
{
    const char *folder = getenv("PQ5_VECTORS");
    char *path = NULL;
    if (asprintf(&path, "%s/%s", folder ? folder : "../shared/vectors", file) < 0)
        abort();
    return pq5_test_keep(path);
}

bool pq5_test_have_vectors(const char *file)
{
    const char *path = pq5_test_vector_path(file);
    if (access(path, R_OK) == 0)
        return true;
    pq5_test_skip("tests on published vectors", path);
    return false;
}

json_t *pq5_test_load_json(const char *path)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    ck_assert_msg(root, "%s:%d: %s", path, error.line, error.text);
    return pq5_test_keep(root);
}

json_t *pq5_test_load_vectors(const char *file)
{
    return pq5_test_load_json(pq5_test_vector_path(file));
}

pq5_bytes pq5_test_hex(const char *hex)
{
    /* No spare room, so that AddressSanitizer sees a read past the end. */
    size_t size = strlen(hex) / 2;
    uint8_t *data = pq5_test_keep(malloc(size ? size : 1));
    ck_assert_msg(OPENSSL_hexstr2buf_ex(data, size, &size, hex, '\0'), "not hex: %.60s", hex);
    return (pq5_bytes){data, size};
}

const char *pq5_test_json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    ck_assert_msg(text, "no string \"%s\" in the JSON object", key);
    return text;
}

pq5_bytes pq5_test_json_hex(const json_t *object, const char *key)
{
    return pq5_test_hex(pq5_test_json_text(object, key));
}
