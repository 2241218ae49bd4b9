#ifndef PQ5_CRYPTO_BYTES_H
#define PQ5_CRYPTO_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A borrowed, read-only run of bytes. */
typedef struct {
    const uint8_t *data;
    size_t size;
} pq5_bytes;

static inline pq5_bytes pq5_bytes_of(const void *data, size_t size)
{
    return (pq5_bytes){(const uint8_t *)data, size};
}

/* The caller has checked that offset <= bytes.size. */
static inline pq5_bytes pq5_bytes_from(pq5_bytes bytes, size_t offset)
{
    return pq5_bytes_of(bytes.data + offset, bytes.size - offset);
}

/* Not constant-time: for public data only. */
static inline bool pq5_bytes_equal(pq5_bytes a, pq5_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline uint16_t pq5_read_u16(const uint8_t *big_endian)
{
    return (uint16_t)(big_endian[0] << 8 | big_endian[1]);
}

static inline uint32_t pq5_read_u32(const uint8_t *big_endian)
{
    return (uint32_t)pq5_read_u16(big_endian) << 16 | pq5_read_u16(big_endian + 2);
}

static inline void pq5_write_u16(uint8_t *big_endian, uint16_t value)
{
    big_endian[0] = (uint8_t)(value >> 8);
    big_endian[1] = (uint8_t)value;
}

static inline void pq5_write_u32(uint8_t *big_endian, uint32_t value)
{
    pq5_write_u16(big_endian, (uint16_t)(value >> 16));
    pq5_write_u16(big_endian + 2, (uint16_t)value);
}

#define PQ5_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For parsers and verifiers: to ignore their result is to trust bad input. */
#define PQ5_MUST_USE __attribute__((warn_unused_result))

#endif
