/* What zones need of domain names, beyond dns/dname.h. */
#ifndef PQ5_AUTHORITY_ZONE_NAME_H
#define PQ5_AUTHORITY_ZONE_NAME_H

#include "dns/dname.h"

/* A name with storage of its own. Size 0 stands for none. */
typedef struct {
    uint8_t size;
    uint8_t data[PQ5_DNAME_MAX_SIZE];
} pq5_name;

/* A name as text, valid to the end of the enclosing block. */
#define PQ5_NAME_TEXT(name) pq5_dname_text(name, (char[PQ5_DNAME_TEXT_SIZE]){0})

/* A pasted no-break space or accent makes another name than was meant. */
#define PQ5_NOT_ASCII "not ASCII; use the xn-- form, or \\DDD escapes"

#define PQ5_ROOT_NAME pq5_bytes_of("", 1)

static inline pq5_bytes pq5_name_bytes(const pq5_name *name)
{
    return pq5_bytes_of(name->data, name->size);
}

/* `labels` lacks the root's octet. False if the result would be too long. */
bool pq5_name_join(pq5_name *name, pq5_bytes labels, pq5_bytes suffix);
bool pq5_name_wildcard(pq5_name *name, pq5_bytes parent);
void pq5_name_set_lower(pq5_name *name, pq5_bytes source);

static inline bool pq5_name_is_wildcard(pq5_bytes name)
{
    return name.data[0] == 1 && name.data[1] == '*';
}

/* RFC 4034 section 6.1, for names in lower case. */
int pq5_name_compare(pq5_bytes a, pq5_bytes b);

/* Takes one character or escape of RFC 1035 section 5.1. Gives -1 for a bad escape. */
int pq5_take_character(const char **text);

/* Gives NULL, or what is wrong. An empty origin refuses relative names. Keeps letter case. */
PQ5_MUST_USE const char *pq5_name_parse(pq5_name *name, const char *text, pq5_bytes origin);

/* A zone's name from a command line, in lower case. A bad one is a usage error. */
void pq5_name_from_argument(pq5_name *name, const char *text);

#endif
