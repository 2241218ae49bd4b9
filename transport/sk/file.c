#include "transport/sk/file.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef enum {
    FORMAT,
    ZONE,
    KEY_ID,
    TIME,
    SECRET,
    RANDOM,
    FIELD_COUNT
} field;

static const char *const formats[] = {
    [PQ5_SK_MASTER_FILE] = "pq5-master-1",
    [PQ5_SK_TICKET_FILE] = "pq5-ticket-1",
};

static const char *const field_names[][FIELD_COUNT] = {
    [PQ5_SK_MASTER_FILE] = {"SK-DNSSEC-format:", "Zone:", "Key-id:", "Created:", "Secret:"},
    [PQ5_SK_TICKET_FILE] = {"SK-DNSSEC-format:", "Zone:", "Key-id:", "Expires:", "Secret:",
                            "Random:"},
};

typedef struct {
    const char *path;
    unsigned line; /* 0 for the file as a whole */
    pq5_sk_file_kind kind;
    bool seen[FIELD_COUNT];
    pq5_sk_file *file;
    pq5_sk_file_error *error;
} reader;

/* Never quotes the file, since any word of it might be the secret. */
__attribute__((format(printf, 2, 3))) static bool fail(const reader *self, const char *format, ...)
{
    char *text = self->error->text;
    size_t size = sizeof self->error->text;
    int used = self->line ? snprintf(text, size, "%.300s:%u: ", self->path, self->line)
                          : snprintf(text, size, "%.300s: ", self->path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

static bool take_hex(const reader *self, const char *text, uint8_t *bytes, size_t size)
{
    size_t found;
    return (OPENSSL_hexstr2buf_ex(bytes, size, &found, text, '\0') && found == size) ||
           fail(self, "expected %zu hexadecimal digits", 2 * size);
}

static bool take_number(const reader *self, const char *text, uint64_t max, uint64_t *number)
{
    *number = strtoull(text, NULL, 10);
    return (text[strspn(text, "0123456789")] == '\0' && *number <= max) ||
           fail(self, "expected a number up to %" PRIu64, max);
}

static bool take_value(const reader *self, field which, const char *text)
{
    pq5_sk_file *file = self->file;
    uint64_t id;
    switch (which) {
    case FORMAT:
        return strcasecmp(text, formats[self->kind]) == 0 ||
               fail(self, "the format is not %s", formats[self->kind]);
    case ZONE:
        return (size_t)snprintf(file->zone, sizeof file->zone, "%s", text) < sizeof file->zone ||
               fail(self, "the zone's name is too long");
    case KEY_ID:
        if (!take_number(self, text, UINT32_MAX, &id))
            return false;
        file->key_id = (uint32_t)id;
        return true;
    case TIME:
        return take_number(self, text, self->kind == PQ5_SK_TICKET_FILE ? UINT32_MAX : INT64_MAX,
                           &file->time);
    case SECRET:
        return take_hex(self, text, file->secret.bytes, sizeof file->secret);
    default:
        return take_hex(self, text, file->random, sizeof file->random);
    }
}

/* NULL at the end of the line, and at a comment. */
static const char *next_word(char **line)
{
    const char *word = strtok_r(*line, BLANKS, line);
    return word && !strchr(";#", word[0]) ? word : NULL;
}

static bool take_line(reader *self, char *line)
{
    const char *name = next_word(&line);
    if (!name)
        return true;
    const char *const *names = field_names[self->kind];
    for (field which = 0; which < FIELD_COUNT && names[which]; which++) {
        if (strcasecmp(name, names[which]) != 0)
            continue;
        const char *value = next_word(&line);
        if (!value || next_word(&line) || self->seen[which])
            return fail(self, "%s must stand once, with one value", names[which]);
        self->seen[which] = true;
        return take_value(self, which, value);
    }
    return fail(self, "not a field of the format %s", formats[self->kind]);
}

static bool take_text(reader *self, char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (self->line = 1; text; self->line++)
        if (!take_line(self, strsep(&text, "\n")))
            return false;
    self->line = 0;
    const char *const *names = field_names[self->kind];
    for (field which = 0; which < FIELD_COUNT && names[which]; which++)
        if (!self->seen[which])
            return fail(self, "%s is missing", names[which]);
    return true;
}

bool pq5_sk_file_read(const char *path, pq5_sk_file_kind kind, pq5_sk_file *file,
                      pq5_sk_file_error *error)
{
    reader self = {.path = path, .kind = kind, .file = file, .error = error};
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail(&self, "%s", strerror(errno));
    char text[PQ5_SK_FILE_MAX_SIZE + 2] = {0};
    size_t size = fread(text, 1, sizeof text - 1, stream);
    bool ok;
    if (ferror(stream))
        ok = fail(&self, "%s", strerror(errno));
    else if (size > PQ5_SK_FILE_MAX_SIZE || strlen(text) != size)
        ok = fail(&self, "not plain text of at most %d bytes", PQ5_SK_FILE_MAX_SIZE);
    else
        ok = take_text(&self, text);
    fclose(stream);
    OPENSSL_cleanse(text, sizeof text);
    return ok;
}

pq5_bytes pq5_sk_file_print(pq5_sk_file_kind kind, const pq5_sk_file *file,
                            char storage[PQ5_SK_FILE_MAX_SIZE])
{
    char values[FIELD_COUNT][PQ5_DNAME_TEXT_SIZE];
    size_t room = sizeof values[0];
    snprintf(values[FORMAT], room, "%s", formats[kind]);
    snprintf(values[ZONE], room, "%s", file->zone);
    snprintf(values[KEY_ID], room, "%" PRIu32, file->key_id);
    snprintf(values[TIME], room, "%" PRIu64, file->time);
    OPENSSL_buf2hexstr_ex(values[SECRET], room, NULL, file->secret.bytes, sizeof file->secret, 0);
    OPENSSL_buf2hexstr_ex(values[RANDOM], room, NULL, file->random, sizeof file->random, 0);
    size_t size = 0;
    for (field which = 0; which < FIELD_COUNT && field_names[kind][which]; which++)
        size += (size_t)snprintf(storage + size, PQ5_SK_FILE_MAX_SIZE - size, "%s %s\n",
                                 field_names[kind][which], values[which]);
    OPENSSL_cleanse(values, sizeof values);
    return pq5_bytes_of(storage, size);
}
