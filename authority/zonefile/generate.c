#include "authority/zonefile/generate.h"

#include "authority/base/text.h"

#define MAX_WIDTH 127
#define FIELD_SIZE 16

/* Reads up to one of the `ends`, and moves there. */
static bool take_number(const char **text, const char *ends, uint32_t max, uint32_t *value)
{
    char digits[FIELD_SIZE] = "";
    *text += **text == '+';
    size_t length = strcspn(*text, ends);
    if (length < sizeof digits)
        memcpy(digits, *text, length);
    *text += length;
    return pq5_parse_decimal(digits, max, value);
}

static bool skip(const char **text, char character)
{
    bool found = **text == character;
    *text += found;
    return found;
}

bool pq5_generate_range_parse(const char *text, pq5_generate_range *range)
{
    uint32_t stop;
    range->step = 1;
    if (!take_number(&text, "-", INT32_MAX, &range->start) || !skip(&text, '-') ||
        !take_number(&text, "/", INT32_MAX, &stop) ||
        (skip(&text, '/') && !take_number(&text, "", INT32_MAX, &range->step)) ||
        stop < range->start || range->step == 0)
        return false;
    range->count = (stop - range->start) / range->step + 1;
    return true;
}

/* The digits from the lowest on, as under ip6.arpa. The width counts the dots. */
static void add_nibbles(pq5_buffer *line, uint32_t value, uint32_t width, bool upper)
{
    const char *digits = upper ? "0123456789ABCDEF" : "0123456789abcdef";
    for (uint32_t at = 0; at == 0 || at < width || value != 0; at++) {
        pq5_buffer_add_u8(line, at % 2 ? '.' : (uint8_t)digits[value % 16]);
        value /= at % 2 ? 1 : 16;
    }
}

/* `text` is just past the dollar sign. */
static bool substitute(pq5_buffer *line, const char **text, uint32_t value)
{
    uint32_t offset = 0;
    uint32_t width = 0;
    char base = 'd';
    if (skip(text, '{')) {
        bool negative = skip(text, '-');
        if (!take_number(text, ",}", INT32_MAX - (negative ? 0 : value), &offset) ||
            (skip(text, ',') && !take_number(text, ",}", MAX_WIDTH, &width)))
            return false;
        if (skip(text, ',') && **text)
            base = *(*text)++;
        if (!skip(text, '}') || !strchr("doxXnN", base))
            return false;
        value = negative ? value - offset : value + offset;
    }
    char digits[MAX_WIDTH + 1] = "";
    if (base == 'n' || base == 'N')
        add_nibbles(line, value, width, base == 'N');
    else if (base == 'd')
        snprintf(digits, sizeof digits, "%0*d", (int)width, (int32_t)value);
    else
        snprintf(digits, sizeof digits,
                 base == 'o'   ? "%0*o"
                 : base == 'x' ? "%0*x"
                               : "%0*X",
                 (int)width, value);
    pq5_buffer_add_text(line, digits);
    return true;
}

static bool expand(pq5_buffer *line, const char *text, bool quoted, uint32_t value)
{
    const char *end = text + strlen(text) - quoted;
    while (text < end) {
        char character = *text++;
        if (character == '$' && !skip(&text, '$')) {
            if (!substitute(line, &text, value))
                return false;
            continue;
        }
        /* Inside quotes, \" is a quote of the data. */
        if (!(quoted && character == '\\' && *text == '"'))
            pq5_buffer_add_u8(line, (uint8_t)character);
        if (character == '\\' && text < end)
            pq5_buffer_add_u8(line, (uint8_t)*text++);
    }
    return true;
}

bool pq5_generate_line(pq5_buffer *line, pq5_tokens tokens, uint32_t value)
{
    line->size = 0;
    for (const char *token; (token = pq5_token_take(&tokens));) {
        /* Quotes hold data of several fields together. */
        bool quoted = *token == '"';
        if (!expand(line, token + quoted, quoted, value))
            return false;
        pq5_buffer_add_u8(line, ' ');
    }
    return true;
}
