#include "authority/base/buffer.h"

#include "authority/base/memory.h"

#include <openssl/crypto.h>

#define SPARE_SIZE 256

void pq5_buffer_make_room(pq5_buffer *buffer, size_t size)
{
    buffer->capacity = 2 * buffer->size + size + SPARE_SIZE;
    buffer->data = pq5_allocated(realloc(buffer->data, buffer->capacity));
}

void pq5_buffer_add(pq5_buffer *buffer, pq5_bytes bytes)
{
    if (bytes.size > 0)
        memcpy(pq5_buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

void pq5_buffer_add_u16(pq5_buffer *buffer, uint16_t value)
{
    pq5_write_u16(pq5_buffer_extend(buffer, 2), value);
}

void pq5_buffer_add_u32(pq5_buffer *buffer, uint32_t value)
{
    pq5_write_u32(pq5_buffer_extend(buffer, 4), value);
}

void pq5_buffer_add_text(pq5_buffer *buffer, const char *text)
{
    pq5_buffer_add(buffer, pq5_bytes_of(text, strlen(text)));
}

void pq5_buffer_add_decimal(pq5_buffer *buffer, uint32_t value)
{
    uint8_t digits[sizeof "4294967295"];
    size_t start = sizeof digits;
    do
        digits[--start] = (uint8_t)('0' + value % 10);
    while ((value /= 10) > 0);
    pq5_buffer_add(buffer, pq5_bytes_of(digits + start, sizeof digits - start));
}

const char *pq5_buffer_text(pq5_buffer *buffer)
{
    pq5_buffer_add_u8(buffer, 0);
    buffer->size--;
    return (const char *)buffer->data;
}

void pq5_buffer_free(pq5_buffer *buffer)
{
    free(buffer->data);
    *buffer = (pq5_buffer){0};
}

void pq5_buffer_free_secret(pq5_buffer *buffer)
{
    if (buffer->data)
        OPENSSL_cleanse(buffer->data, buffer->capacity);
    pq5_buffer_free(buffer);
}
