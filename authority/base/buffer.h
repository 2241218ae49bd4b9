/* A run of bytes or text that grows as needed. Starts zeroed. */
#ifndef PQ5_AUTHORITY_BASE_BUFFER_H
#define PQ5_AUTHORITY_BASE_BUFFER_H

#include "crypto/bytes.h"

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} pq5_buffer;

static inline pq5_bytes pq5_buffer_bytes(const pq5_buffer *buffer)
{
    return pq5_bytes_of(buffer->data, buffer->size);
}

void pq5_buffer_make_room(pq5_buffer *buffer, size_t size);

/* Appends `size` bytes for the caller to fill. */
static inline uint8_t *pq5_buffer_extend(pq5_buffer *buffer, size_t size)
{
    if (!buffer->data || size > buffer->capacity - buffer->size)
        pq5_buffer_make_room(buffer, size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void pq5_buffer_add_u8(pq5_buffer *buffer, uint8_t value)
{
    *pq5_buffer_extend(buffer, 1) = value;
}

void pq5_buffer_add(pq5_buffer *buffer, pq5_bytes bytes);
void pq5_buffer_add_u16(pq5_buffer *buffer, uint16_t value);
void pq5_buffer_add_u32(pq5_buffer *buffer, uint32_t value);
void pq5_buffer_add_text(pq5_buffer *buffer, const char *text);
void pq5_buffer_add_decimal(pq5_buffer *buffer, uint32_t value);

/* The content as a C string, until the next change. */
const char *pq5_buffer_text(pq5_buffer *buffer);

void pq5_buffer_free(pq5_buffer *buffer);

/* Erases first. Only a buffer that never had to move leaves no copy behind. */
void pq5_buffer_free_secret(pq5_buffer *buffer);

#endif
