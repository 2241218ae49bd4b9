#include "authority/zone/name.h"

#include "authority/base/options.h"
#include "authority/base/text.h"

#include <ctype.h>

#define MAX_LABELS 127
#define MAX_LABEL_SIZE 63

static const char too_long[] = "it is longer than 255 octets";

bool pq5_name_join(pq5_name *name, pq5_bytes labels, pq5_bytes suffix)
{
    if (labels.size + suffix.size > PQ5_DNAME_MAX_SIZE)
        return false;
    memmove(name->data + labels.size, suffix.data, suffix.size);
    memcpy(name->data, labels.data, labels.size);
    name->size = (uint8_t)(labels.size + suffix.size);
    return true;
}

bool pq5_name_wildcard(pq5_name *name, pq5_bytes parent)
{
    return pq5_name_join(name, pq5_bytes_of("\1*", 2), parent);
}

void pq5_name_set_lower(pq5_name *name, pq5_bytes source)
{
    name->size = (uint8_t)pq5_dname_lower(source, name->data).size;
}

static size_t find_labels(pq5_bytes name, const uint8_t *labels[MAX_LABELS])
{
    size_t count = 0;
    for (const uint8_t *label = name.data; *label; label += 1 + *label)
        labels[count++] = label;
    return count;
}

static int compare_labels(const uint8_t *a, const uint8_t *b)
{
    size_t shared = *a < *b ? *a : *b;
    for (size_t i = 1; i <= shared; i++) {
        if (a[i] != b[i])
            return a[i] - b[i];
    }
    return *a - *b;
}

int pq5_name_compare(pq5_bytes a, pq5_bytes b)
{
    /* Most names of a zone are siblings. */
    if (pq5_bytes_equal(pq5_bytes_from(a, 1U + a.data[0]), pq5_bytes_from(b, 1U + b.data[0])))
        return compare_labels(a.data, b.data);
    const uint8_t *a_labels[MAX_LABELS];
    const uint8_t *b_labels[MAX_LABELS];
    size_t a_count = find_labels(a, a_labels);
    size_t b_count = find_labels(b, b_labels);
    while (a_count > 0 && b_count > 0) {
        int order = compare_labels(a_labels[--a_count], b_labels[--b_count]);
        if (order != 0)
            return order;
    }
    return (int)a_count - (int)b_count;
}

int pq5_take_character(const char **text)
{
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (at[0] != '\\')
        return at[0];
    if (at[1] && !isdigit(at[1])) {
        (*text)++;
        return at[1];
    }
    if (!at[1] || !isdigit(at[2]) || !isdigit(at[3]))
        return -1;
    *text += 3;
    int value = (at[1] - '0') * 100 + (at[2] - '0') * 10 + (at[3] - '0');
    return value <= UINT8_MAX ? value : -1;
}

static const char *take_label(const char **text, pq5_name *labels)
{
    size_t start = labels->size;
    size_t end = start + 1;
    while (**text && **text != '.') {
        if (**text == '"')
            return "a name takes no quotes";
        int character = pq5_take_character(text);
        if (character < 0)
            return "it has a bad escape";
        if (end - start > MAX_LABEL_SIZE)
            return "it has a label longer than 63 octets";
        if (end >= PQ5_DNAME_MAX_SIZE)
            return too_long;
        labels->data[end++] = (uint8_t)character;
    }
    if (end == start + 1)
        return "it has an empty label";
    labels->data[start] = (uint8_t)(end - start - 1);
    labels->size = (uint8_t)end;
    return NULL;
}

const char *pq5_name_parse(pq5_name *name, const char *text, pq5_bytes origin)
{
    pq5_name labels;
    labels.size = 0;
    bool absolute = strcmp(text, ".") == 0;
    for (bool more = !absolute && strcmp(text, "@") != 0; more; more = *text) {
        const char *problem = take_label(&text, &labels);
        if (problem)
            return problem;
        absolute = *text == '.';
        text += absolute;
    }
    if (!absolute && origin.size == 0)
        return "it is relative and no origin is known; add a final dot or $ORIGIN";
    return pq5_name_join(name, pq5_name_bytes(&labels), absolute ? PQ5_ROOT_NAME : origin)
               ? NULL
               : too_long;
}

void pq5_name_from_argument(pq5_name *name, const char *text)
{
    pq5_name typed;
    const char *problem =
        pq5_is_ascii(text) ? pq5_name_parse(&typed, text, PQ5_ROOT_NAME) : "it is " PQ5_NOT_ASCII;
    if (problem)
        pq5_usage_error("bad zone name '%.300s': %s", text, problem);
    pq5_name_set_lower(name, pq5_name_bytes(&typed));
}
