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
    for (size_t i = 0; i < rdata.size; i++)
        sum += i % 2 ? rdata.data[i] : (uint32_t)rdata.data[i] << 8;
    return (uint16_t)(sum + (sum >> 16));
}

static int base32hex_digit(uint8_t character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    uint8_t folded = character | 0x20;
    return folded >= 'a' && folded <= 'v' ? folded - 'a' + 10 : -1;
}

bool pq5_nsec5_owner_hash(pq5_bytes owner, uint8_t hash[PQ5_VRF_HASH_SIZE])
{
    if (owner.data[0] != PQ5_NSEC5_LABEL_SIZE)
        return false;
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 1; i <= PQ5_NSEC5_LABEL_SIZE; i++) {
        int digit = base32hex_digit(owner.data[i]);
        if (digit < 0)
            return false;
        pending = pending << 5 | (uint32_t)digit;
        bits += 5;
        if (bits >= 8) {
            bits -= 8;
            *hash++ = (uint8_t)(pending >> bits);
            pending &= (1U << bits) - 1;
        }
    }
    /* Stray bits in the last digit would give one hash sixteen owners. */
    return pending == 0;
}
