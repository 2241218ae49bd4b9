#include "authority/zone/bitmap.h"

#define WINDOW_SIZE 32

static int compare_types(const void *a, const void *b)
{
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

void pq5_bitmap_write(pq5_buffer *out, uint16_t *types, size_t count)
{
    qsort(types, count, sizeof *types, compare_types);
    for (size_t i = 0; i < count;) {
        uint8_t window[2 + WINDOW_SIZE] = {(uint8_t)(types[i] >> 8)};
        for (; i < count && types[i] >> 8 == window[0]; i++) {
            uint8_t octet = (types[i] & 0xff) / 8;
            window[1] = octet + 1;
            window[2 + octet] |= 0x80 >> (types[i] % 8);
        }
        pq5_buffer_add(out, pq5_bytes_of(window, 2U + window[1]));
    }
}

static bool starts_with_window(pq5_bytes bitmap, int after)
{
    size_t size = bitmap.size >= 2 ? bitmap.data[1] : 0;
    return size > 0 && size <= WINDOW_SIZE && size <= bitmap.size - 2 && bitmap.data[0] > after &&
           bitmap.data[1 + size] != 0;
}

bool pq5_bitmap_print(pq5_buffer *out, pq5_bytes bitmap, pq5_syntax syntax)
{
    for (int last = -1; starts_with_window(bitmap, last);) {
        last = bitmap.data[0];
        for (unsigned bit = 0; bit < 8U * bitmap.data[1]; bit++) {
            bit |= bitmap.data[2 + bit / 8] ? 0 : 7;
            if (!(bitmap.data[2 + bit / 8] & (0x80 >> (bit % 8))))
                continue;
            char text[PQ5_TYPE_TEXT_SIZE];
            uint16_t type = (uint16_t)(bitmap.data[0] << 8 | bit);
            pq5_buffer_add_u8(out, ' ');
            pq5_buffer_add_text(out, pq5_type_text(type, syntax, text));
        }
        bitmap = pq5_bytes_from(bitmap, 2U + bitmap.data[1]);
    }
    return bitmap.size == 0;
}

void pq5_bitmap_describe(pq5_buffer *out, pq5_bytes bitmap)
{
    if (bitmap.size == 0)
        pq5_buffer_add_text(out, " nothing");
    else if (!pq5_bitmap_print(out, bitmap, PQ5_SYNTAX_MESSAGE))
        pq5_buffer_add_text(out, " (malformed)");
}
