#include "dns/nsec5_record.h"

#define NSEC5_FIXED_SIZE (4 + PQ5_VRF_HASH_SIZE)
#define MAX_WINDOW_SIZE 32

/* RFC 4034 section 4.1.2. A repeated window could hide a type from whoever reads the first. */
static bool bitmap_is_well_formed(pq5_bytes bitmap)
{
    int previous_window = -1;
    while (bitmap.size > 0) {
        if (bitmap.size < 2 || bitmap.data[0] <= previous_window)
            return false;
        size_t size = bitmap.data[1];
        if (size == 0 || size > MAX_WINDOW_SIZE || size > bitmap.size - 2)
            return false;
        previous_window = bitmap.data[0];
        bitmap = pq5_bytes_from(bitmap, 2 + size);
    }
    return true;
}

bool pq5_nsec5_parse(pq5_bytes rdata, pq5_nsec5 *record)
{
    if (rdata.size < NSEC5_FIXED_SIZE || rdata.data[3] != PQ5_VRF_HASH_SIZE)
        return false;
    record->key_tag = pq5_read_u16(rdata.data);
    record->flags = rdata.data[2];
    record->next_hash = rdata.data + 4;
    record->type_bitmap = pq5_bytes_from(rdata, NSEC5_FIXED_SIZE);
    return (record->flags & ~(PQ5_NSEC5_OPT_OUT | PQ5_NSEC5_WILDCARD)) == 0 &&
           bitmap_is_well_formed(record->type_bitmap);
}

bool pq5_nsec5key_parse(pq5_bytes rdata, pq5_nsec5key *record)
{
    if (rdata.size < 1)
        return false;
    record->key_tag = pq5_key_tag(rdata);
    record->algorithm = rdata.data[0];
    record->public_key = pq5_bytes_from(rdata, 1);
    return true;
}

bool pq5_nsec5proof_parse(pq5_bytes rdata, pq5_nsec5proof *record)
{
    if (rdata.size <= 2 || rdata.size > 2 + PQ5_VRF_MAX_PROOF_SIZE)
        return false;
    record->key_tag = pq5_read_u16(rdata.data);
    record->proof = pq5_bytes_from(rdata, 2);
    return true;
}

bool pq5_nsec5_has_type(const pq5_nsec5 *record, uint16_t type)
{
    size_t octet = (type & 0xff) / 8;
    for (pq5_bytes rest = record->type_bitmap; rest.size > 0;
         rest = pq5_bytes_from(rest, 2U + rest.data[1])) {
        if (rest.data[0] == type >> 8)
            return octet < rest.data[1] && (rest.data[2 + octet] & (0x80 >> (type % 8)));
    }
    return false;
}

uint16_t pq5_key_tag(pq5_bytes rdata)
{
    uint32_t sum = 0;
    for (size_t i = 1; i < rdata.size; i += 2)
        sum += pq5_read_u16(rdata.data + i - 1);
    if (rdata.size % 2)
        sum += (uint32_t)rdata.data[rdata.size - 1] << 8;
    return (uint16_t)(sum + (sum >> 16));
}

/* One more than each digit's value. A table, since branches on random digits are slow. */
// clang-format off
static const uint8_t base32hex[UINT8_MAX + 1] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
    ['a'] = 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
// clang-format on

/* Four digits are 20 bits. Any other character sets a higher bit. */
static uint32_t read_four_digits(const uint8_t *text)
{
    return (base32hex[text[0]] - 1U) << 15 | (base32hex[text[1]] - 1U) << 10 |
           (base32hex[text[2]] - 1U) << 5 | (base32hex[text[3]] - 1U);
}

bool pq5_nsec5_owner_hash(pq5_bytes owner, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    if (owner.data[0] != PQ5_NSEC5_LABEL_SIZE)
        return false;
    const uint8_t *text = owner.data + 1, *last = text + PQ5_NSEC5_LABEL_SIZE - 4;
    uint32_t all_groups = 0;
    for (; text < last; text += 8, hash += 5) {
        uint32_t high = read_four_digits(text), low = read_four_digits(text + 4);
        all_groups |= high | low;
        hash[0] = (uint8_t)(high >> 12);
        pq5_write_u32(hash + 1, high << 20 | low);
    }
    uint32_t end = read_four_digits(last);
    pq5_write_u16(hash, (uint16_t)(end >> 4));
    /* Stray bits in the last digit would give one hash sixteen owners. */
    return (all_groups | end) >> 20 == 0 && end % 16 == 0;
}
