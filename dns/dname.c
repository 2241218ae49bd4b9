#include "dns/dname.h"

#include <stdio.h>

/* Length octets are below 'A', so whole names can be folded byte by byte. */
static uint8_t lower(uint8_t octet)
{
    return octet >= 'A' && octet <= 'Z' ? (uint8_t)(octet - 'A' + 'a') : octet;
}

size_t pq5_dname_measure(pq5_bytes buffer)
{
    for (size_t at = 0; at < buffer.size && at < PQ5_DNAME_MAX_SIZE; at += 1U + buffer.data[at]) {
        if (buffer.data[at] == 0)
            return at + 1;
        if (buffer.data[at] > PQ5_LABEL_MAX_SIZE)
            break;
    }
    return 0;
}

size_t pq5_dname_label_count(pq5_bytes name)
{
    size_t count = 0;
    for (; name.size > 1; name = pq5_dname_parent(name))
        count++;
    return count;
}

pq5_bytes pq5_dname_parent(pq5_bytes name)
{
    return name.size > 1 ? pq5_bytes_from(name, 1U + name.data[0]) : name;
}

pq5_bytes pq5_dname_suffix(pq5_bytes name, size_t labels)
{
    for (size_t count = pq5_dname_label_count(name); count > labels; count--)
        name = pq5_dname_parent(name);
    return name;
}

bool pq5_dname_equal(pq5_bytes a, pq5_bytes b)
{
    if (a.size != b.size)
        return false;
    if (pq5_bytes_equal(a, b))
        return true;
    for (size_t i = 0; i < a.size; i++) {
        if (lower(a.data[i]) != lower(b.data[i]))
            return false;
    }
    return true;
}

bool pq5_dname_is_within(pq5_bytes name, pq5_bytes ancestor)
{
    while (name.size > ancestor.size && name.size > 1)
        name = pq5_dname_parent(name);
    return pq5_dname_equal(name, ancestor);
}

pq5_bytes pq5_dname_lower(pq5_bytes name, uint8_t storage[PQ5_DNAME_MAX_SIZE])
{
    for (size_t i = 0; i < name.size; i++)
        storage[i] = lower(name.data[i]);
    return pq5_bytes_of(storage, name.size);
}

const char *pq5_dname_text(pq5_bytes name, char text[PQ5_DNAME_TEXT_SIZE])
{
    char *out = text;
    if (name.size <= 1)
        *out++ = '.';
    for (; name.size > 1; name = pq5_dname_parent(name)) {
        for (size_t i = 1; i <= name.data[0]; i++) {
            uint8_t octet = name.data[i];
            if (octet <= ' ' || octet > '~') {
                out += snprintf(out, sizeof "\\255", "\\%03u", octet);
                continue;
            }
            if (strchr(".\\\";()@$", octet))
                *out++ = '\\';
            *out++ = (char)octet;
        }
        *out++ = '.';
    }
    *out = '\0';
    return text;
}
