#include "authority/sign/sealed_text.h"

#include "authority/sign/seal.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The columns of a line, and the words of the last one in an SOA and an RRSIG. */
enum {
    TYPE_COLUMN = 3,
    DATA_COLUMN
};
enum {
    SERIAL_WORD = 2
};
enum {
    ALGORITHM_WORD = 1,
    EXPIRATION_WORD = 4,
    INCEPTION_WORD,
    KEY_TAG_WORD,
    SIGNATURE_WORD = 8
};

#define NEARBY_ENTRIES 8

/* Its key is an RRset's lines, which its signatures follow; or the name in an NSEC5 comment. */
typedef struct {
    pq5_bytes key;
    const uint8_t *hashed_owner;
    uint32_t hash, next;
} entry;

struct pq5_sealed_text {
    pq5_bytes file;
    entry *entries;
    size_t count, bucket_mask;
    uint32_t *buckets; /* these and `next` hold an entry's index plus 1 */
    uint8_t salt[crypto_shorthash_KEYBYTES];
};

/* What follows the first so many marks, which are near. Empty if there are fewer. */
static pq5_bytes after(pq5_bytes text, uint8_t mark, unsigned count)
{
    size_t at = 0;
    while (count > 0 && at < text.size)
        count -= text.data[at++] == mark;
    return pq5_bytes_from(text, at);
}

static pq5_bytes before(pq5_bytes text, char mark)
{
    const uint8_t *found = memchr(text.data, mark, text.size);
    return pq5_bytes_of(text.data, found ? (size_t)(found - text.data) : text.size);
}

static pq5_bytes take_line(pq5_bytes *rest)
{
    pq5_bytes line = before(*rest, '\n');
    *rest = pq5_bytes_from(*rest, line.size + (line.size < rest->size));
    return line;
}

static bool is_signature(pq5_bytes line)
{
    pq5_bytes type = after(line, '\t', TYPE_COLUMN);
    return type.size > strlen("RRSIG\t") && memcmp(type.data, "RRSIG\t", strlen("RRSIG\t")) == 0;
}

/* Reads the first words as numbers, and gives the rest. Times are then YYYYMMDDHHMMSS. */
static pq5_bytes read_numbers(pq5_bytes data, uint64_t *numbers, size_t count)
{
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = 0;
        for (; at < data.size && data.data[at] != ' '; at++)
            number = number * 10 + data.data[at] % 16;
        numbers[i] = number;
        at += at < data.size;
    }
    return pq5_bytes_from(data, at);
}

/* A zone has few dates, and timegm would take a tenth of the run. */
static uint32_t to_time(uint64_t digits)
{
    static _Thread_local struct {
        uint64_t date;
        uint32_t midnight;
    } known[32];
    uint64_t date = digits / 1000000;
    size_t slot = date % PQ5_COUNT_OF(known);
    if (known[slot].date != date) {
        struct tm day = {.tm_year = (int)(date / 10000) - 1900,
                         .tm_mon = (int)(date / 100 % 100) - 1,
                         .tm_mday = (int)(date % 100)};
        known[slot].midnight = (uint32_t)timegm(&day);
        known[slot].date = date;
    }
    return known[slot].midnight +
           (uint32_t)(digits / 10000 % 100 * 3600 + digits / 100 % 100 * 60 + digits % 100);
}

/* The name in an RRSIG's comment, or nothing. */
static pq5_bytes commented_name(pq5_bytes line)
{
    pq5_bytes signature = after(line, ' ', SIGNATURE_WORD);
    return before(after(pq5_bytes_from(signature, before(signature, ' ').size), ' ', 2), ' ');
}

static uint32_t hash_of(const pq5_sealed_text *sealed, pq5_bytes key)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, key.data, key.size, sealed->salt);
    return pq5_read_u32(hash);
}

static const entry *find(const pq5_sealed_text *sealed, pq5_bytes key)
{
    uint32_t hash = hash_of(sealed, key);
    for (uint32_t at = sealed->buckets[hash & sealed->bucket_mask]; at > 0;) {
        const entry *found = &sealed->entries[at - 1];
        if (found->hash == hash && pq5_bytes_equal(found->key, key))
            return found;
        at = found->next;
    }
    return NULL;
}

/* RRsets are asked for in the file's order, and the next few entries are in the cache. */
static const entry *find_rrset(const pq5_sealed_text *sealed, pq5_bytes lines)
{
    static _Thread_local size_t last;
    const entry *found = NULL;
    for (size_t at = last; !found && at < last + NEARBY_ENTRIES && at < sealed->count; at++)
        found = pq5_bytes_equal(sealed->entries[at].key, lines) ? &sealed->entries[at] : NULL;
    found = found ? found : find(sealed, lines);
    last = found ? (size_t)(found - sealed->entries) : last;
    return found;
}

static void add_entry(pq5_sealed_text *sealed, pq5_bytes key, const uint8_t *hashed_owner)
{
    if (key.size == 0)
        return;
    sealed->entries = pq5_grow(sealed->entries, sealed->count, sizeof *sealed->entries);
    sealed->entries[sealed->count++] = (entry){key, hashed_owner, .hash = hash_of(sealed, key)};
}

static void list_entries(pq5_sealed_text *sealed, bool has_names)
{
    pq5_bytes head = {0}; /* the first four columns of the RRset at hand */
    for (pq5_bytes rest = sealed->file; rest.size > 0;) {
        pq5_bytes line = take_line(&rest);
        if (!is_signature(line)) {
            pq5_bytes columns =
                pq5_bytes_of(line.data, line.size - after(line, '\t', DATA_COLUMN).size);
            head = pq5_bytes_equal(head, columns) ? head : columns;
            continue;
        }
        if (head.size > 0)
            add_entry(sealed, pq5_bytes_of(head.data, (size_t)(line.data - head.data)), NULL);
        head.size = 0;
        if (has_names && line.size > PQ5_NSEC5_LABEL_SIZE && line.data[PQ5_NSEC5_LABEL_SIZE] == '.')
            add_entry(sealed, commented_name(line), line.data);
    }
}

static void build_table(pq5_sealed_text *sealed)
{
    while (sealed->bucket_mask < 2 * sealed->count)
        sealed->bucket_mask = 2 * sealed->bucket_mask + 1;
    sealed->buckets = pq5_allocate(sealed->bucket_mask + 1, sizeof *sealed->buckets);
    for (size_t at = sealed->count; at > 0; at--) {
        entry *added = &sealed->entries[at - 1];
        uint32_t *bucket = &sealed->buckets[added->hash & sealed->bucket_mask];
        added->next = *bucket;
        *bucket = (uint32_t)at;
    }
}

static bool has_seal(const pq5_sign_job *job, pq5_bytes file)
{
    pq5_seal seal;
    pq5_buffer expected = {0};
    pq5_seal_start(&seal, job);
    pq5_seal_add(&seal, pq5_bytes_of(file.data, file.size - PQ5_SEAL_SIZE));
    pq5_seal_finish(&seal, &expected);
    bool holds =
        sodium_memcmp(expected.data, file.data + file.size - PQ5_SEAL_SIZE, PQ5_SEAL_SIZE) == 0;
    pq5_buffer_free(&expected);
    return holds;
}

pq5_sealed_text *pq5_sealed_open(const pq5_sign_job *job, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *data = size > PQ5_SEAL_SIZE
                     ? mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0)
                     : MAP_FAILED;
    close(descriptor);
    if (data == MAP_FAILED)
        return NULL;
    pq5_sealed_text *sealed = pq5_allocate(1, sizeof *sealed);
    sealed->file = pq5_bytes_of(data, size);
    if (!has_seal(job, sealed->file)) {
        pq5_sealed_close(sealed);
        return NULL;
    }
    randombytes_buf(sealed->salt, sizeof sealed->salt);
    list_entries(sealed, job->chain.prover != NULL);
    build_table(sealed);
    return sealed;
}

void pq5_sealed_close(pq5_sealed_text *sealed)
{
    munmap((void *)sealed->file.data, sealed->file.size);
    free(sealed->entries);
    free(sealed->buckets);
    free(sealed);
}

uint32_t pq5_sealed_serial(const pq5_sealed_text *sealed)
{
    uint64_t words[SERIAL_WORD + 1];
    /* No comment before the SOA has a tab. */
    read_numbers(after(sealed->file, '\t', DATA_COLUMN), words, PQ5_COUNT_OF(words));
    return (uint32_t)words[SERIAL_WORD];
}

pq5_bytes pq5_sealed_signature(const pq5_sealed_text *sealed, pq5_bytes rrset_lines,
                               pq5_rrsig *rrsig)
{
    const entry *found = find_rrset(sealed, rrset_lines);
    if (!found)
        return (pq5_bytes){0};
    pq5_bytes rest = pq5_bytes_from(sealed->file, (size_t)(found->key.data - sealed->file.data) +
                                                      found->key.size);
    for (pq5_bytes line; is_signature(line = take_line(&rest));) {
        uint64_t words[SIGNATURE_WORD];
        pq5_bytes signature = read_numbers(after(line, '\t', DATA_COLUMN), words, SIGNATURE_WORD);
        if (words[ALGORITHM_WORD] != rrsig->algorithm || words[KEY_TAG_WORD] != rrsig->key_tag)
            continue;
        rrsig->expiration = to_time(words[EXPIRATION_WORD]);
        rrsig->inception = to_time(words[INCEPTION_WORD]);
        return pq5_bytes_of(line.data, line.size - signature.size + before(signature, ' ').size);
    }
    return (pq5_bytes){0};
}

bool pq5_sealed_hash(const pq5_sealed_text *sealed, pq5_bytes name, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    char text[PQ5_DNAME_TEXT_SIZE];
    pq5_dname_text(name, text);
    const entry *found = find(sealed, pq5_bytes_of(text, strlen(text)));
    if (!found)
        return false;
    uint8_t owner[1 + PQ5_NSEC5_LABEL_SIZE + 1] = {PQ5_NSEC5_LABEL_SIZE};
    memcpy(owner + 1, found->hashed_owner, PQ5_NSEC5_LABEL_SIZE);
    return pq5_nsec5_owner_hash(pq5_bytes_of(owner, sizeof owner), hash);
}
