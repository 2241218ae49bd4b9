#include "authority/keys/key.h"

#include "authority/base/output_file.h"
#include "authority/keys/private_file.h"
#include "authority/zone/rrsig.h"
#include "authority/zonefile/print.h"
#include "authority/zonefile/reader.h"

#include <sys/stat.h>

enum {
    PRIVATE_FILE,
    PUBLIC_FILE,
    DS_FILE,
    FILE_COUNT,
};

static const char *const extensions[FILE_COUNT] = {".private", ".key", ".ds"};

/* A shell completes a base as far as the dot, and expands a pattern to all of the files. */
static char *file_path(const char *base, size_t file)
{
    size_t length = strlen(base);
    const char *dot = strrchr(base, '.');
    for (size_t i = 0; dot && i < FILE_COUNT; i++) {
        if (!dot[1] || strcmp(dot, extensions[i]) == 0)
            length = (size_t)(dot - base);
    }
    return pq5_format("%.*s%s", (int)length, base, extensions[file]);
}

pq5_record pq5_key_record(const pq5_key *key, uint32_t ttl)
{
    return pq5_record_of(pq5_name_bytes(&key->zone), key->type, ttl, pq5_buffer_bytes(&key->rdata));
}

void pq5_key_free(pq5_key *key)
{
    pq5_buffer_free(&key->rdata);
    if (key->signer)
        pq5_signer_free(key->signer);
    if (key->prover)
        pq5_prover_free(key->prover);
    *key = (pq5_key){0};
}

static bool take_public_key(pq5_key *key, const pq5_zone *file)
{
    const pq5_record *record = file->records;
    if (file->record_count != 1 || record->rdata_size == 0 ||
        (record->type != LDNS_RR_TYPE_DNSKEY && record->type != PQ5_TYPE_NSEC5KEY))
        return pq5_fail_at((pq5_place){file->files[0], 0},
                           "a key file holds one DNSKEY or NSEC5KEY record");
    key->type = record->type;
    pq5_name_set_lower(&key->zone, pq5_record_owner(record));
    pq5_buffer_add(&key->rdata, pq5_record_rdata(record));
    return true;
}

bool pq5_key_read_public(pq5_key *key, const char *base)
{
    char *path = file_path(base, PUBLIC_FILE);
    pq5_zone file = {0};
    bool ok = pq5_zone_read(&file, path, PQ5_ROOT_NAME) && take_public_key(key, &file);
    pq5_zone_free(&file);
    free(path);
    return ok;
}

bool pq5_key_read(pq5_key *key, const char *base, uint16_t type)
{
    if (!pq5_key_read_public(key, base))
        return false;
    if (key->type != type)
        return pq5_fail(type == PQ5_TYPE_NSEC5KEY ? "%s is a signing key, not an NSEC5 key"
                                                  : "%s is an NSEC5 key, not a signing key",
                        base);
    char *path = file_path(base, PRIVATE_FILE);
    bool ok = pq5_private_file_read(key, path);
    free(path);
    return ok;
}

static bool write_file(const pq5_key *key, const char *base, size_t file)
{
    pq5_buffer content = {0};
    pq5_record record = pq5_key_record(key, PQ5_DEFAULT_TTL);
    uint8_t ds[PQ5_DS_MAX_SIZE];
    if (file == DS_FILE)
        record = pq5_record_of(pq5_record_owner(&record), LDNS_RR_TYPE_DS, record.ttl,
                               pq5_ds_of(&record, LDNS_SHA256, ds));
    bool ok = true;
    if (file == PRIVATE_FILE)
        ok = pq5_private_file_print(&content, key);
    else
        pq5_record_print(&content, &record, PQ5_SYNTAX_NAMED);
    char *path = file_path(base, file);
    ok =
        ok && pq5_create_file(path, pq5_buffer_bytes(&content), file == PRIVATE_FILE ? 0600 : 0644);
    free(path);
    pq5_buffer_free_secret(&content);
    return ok;
}

bool pq5_key_write(const pq5_key *key, const char *base)
{
    bool has_ds = key->signer && (pq5_read_u16(key->rdata.data) & LDNS_KEY_SEP_KEY);
    size_t wanted = has_ds ? FILE_COUNT : DS_FILE;
    size_t written = 0;
    while (written < wanted && write_file(key, base, written))
        written++;
    if (written == wanted)
        return true;
    while (written > 0) {
        char *path = file_path(base, --written);
        unlink(path);
        free(path);
    }
    return false;
}

bool pq5_key_files_exist(const char *base)
{
    bool exist = false;
    for (size_t file = 0; file < FILE_COUNT; file++) {
        char *path = file_path(base, file);
        exist |= access(path, F_OK) == 0;
        free(path);
    }
    return exist;
}

bool pq5_key_has_file(const char *base, const char *path)
{
    struct stat wanted;
    if (stat(path, &wanted) != 0)
        return false;
    bool found = false;
    for (size_t file = 0; file < FILE_COUNT; file++) {
        char *own_path = file_path(base, file);
        struct stat own;
        found |=
            stat(own_path, &own) == 0 && own.st_dev == wanted.st_dev && own.st_ino == wanted.st_ino;
        free(own_path);
    }
    return found;
}
