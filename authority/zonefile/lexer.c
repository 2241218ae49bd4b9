#include "authority/zonefile/lexer.h"

#include "authority/zone/name.h"

#include <errno.h>

/* Room for the largest RDATA with every octet escaped. */
#define MAX_ENTRY_SIZE ((size_t)1 << 20)

typedef struct {
    pq5_lexer *lexer;
    pq5_entry *entry;
    unsigned open_parentheses;
    bool in_token, past_space;
} entry_scan;

const char *pq5_token_take(pq5_tokens *tokens)
{
    if (tokens->count == 0)
        return NULL;
    const char *token = tokens->next;
    tokens->next += strlen(token) + 1;
    tokens->count--;
    return token;
}

bool pq5_token_decode(const char *token, pq5_buffer *out)
{
    bool quoted = *token == '"';
    for (token += quoted; *token && *token != '"';) {
        int character = pq5_take_character(&token);
        if (character < 0)
            return false;
        pq5_buffer_add_u8(out, (uint8_t)character);
    }
    return strcmp(token, quoted ? "\"" : "") == 0;
}

const char *pq5_token_unquote(const char *token, pq5_buffer *out)
{
    size_t quoted = *token == '"';
    out->size = 0;
    pq5_buffer_add(out, pq5_bytes_of(token + quoted, strlen(token) - 2 * quoted));
    return pq5_buffer_text(out);
}

static bool fail(pq5_lexer *lexer, pq5_place place, const char *problem)
{
    if (!lexer->failed)
        pq5_fail_at(place, "%s", problem);
    lexer->failed = true;
    return false;
}

/* Gives '\n' for each kind of line end, and EOF after a failure. */
static int next_character(pq5_lexer *lexer)
{
    int character = getc_unlocked(lexer->stream);
    if (character == '\r') {
        int following = getc_unlocked(lexer->stream);
        if (following != '\n')
            ungetc(following, lexer->stream);
        return '\n';
    }
    if (character == 0)
        fail(lexer, lexer->place, "a NUL byte: this is binary data or UTF-16, not plain text");
    else if (character == EOF && ferror(lexer->stream))
        fail(lexer, (pq5_place){lexer->place.file, 0}, strerror(errno));
    else if (lexer->text.size > MAX_ENTRY_SIZE)
        fail(lexer, lexer->place, "an entry is longer than 1 MiB");
    return lexer->failed ? EOF : character;
}

static bool ends_line(int character)
{
    return character == '\n' || character == EOF;
}

static void add_to_token(entry_scan *scan, int character)
{
    scan->in_token = true;
    pq5_buffer_add_u8(&scan->lexer->text, (uint8_t)character);
}

static void end_token(entry_scan *scan)
{
    if (!scan->in_token)
        return;
    pq5_buffer_add_u8(&scan->lexer->text, 0);
    scan->entry->tokens.count++;
    scan->in_token = false;
}

static bool scan_escape(entry_scan *scan, bool quoted)
{
    int character = next_character(scan->lexer);
    if (quoted && character == '\n')
        scan->lexer->place.line++;
    else if (ends_line(character))
        return fail(scan->lexer, scan->lexer->place,
                    "a backslash ends the line; use parentheses to continue a record");
    add_to_token(scan, '\\');
    add_to_token(scan, character);
    return true;
}

/* A quoted string is a token of its own, also without blanks around it. */
static bool scan_quoted(entry_scan *scan)
{
    end_token(scan);
    add_to_token(scan, '"');
    for (int character = 0; character != '"';) {
        character = next_character(scan->lexer);
        if (ends_line(character))
            return fail(scan->lexer, scan->lexer->place, "a quote is not closed on its line");
        if (character != '\\')
            add_to_token(scan, character);
        else if (!scan_escape(scan, true))
            return false;
    }
    end_token(scan);
    return true;
}

static bool scan_character(entry_scan *scan, int character)
{
    switch (character) {
    case '"':
        return scan_quoted(scan);
    case '\\':
        return scan_escape(scan, false);
    case '(':
        scan->open_parentheses++;
        break;
    case ')':
        if (scan->open_parentheses-- == 0)
            return fail(scan->lexer, scan->lexer->place, "a closing parenthesis was never opened");
        break;
    case ' ':
        scan->past_space = true;
        break;
    case '\t':
        scan->entry->leading_tabs += !scan->past_space;
        break;
    default:
        if (character < ' ' || character == 0x7f)
            return fail(scan->lexer, scan->lexer->place, "a control character outside quotes");
        add_to_token(scan, character);
        return true;
    }
    end_token(scan);
    return true;
}

/* Gives the first character of a line, past a UTF-8 byte order mark. */
static int start_line(pq5_lexer *lexer)
{
    lexer->place.line++;
    int character = next_character(lexer);
    if (character != 0xef)
        return character;
    int second = next_character(lexer);
    if (second != 0xbb || next_character(lexer) != 0xbf)
        fail(lexer, lexer->place, "the line starts with a character that is not ASCII");
    return next_character(lexer);
}

/* False if no line follows. */
static bool scan_line(entry_scan *scan)
{
    int character = start_line(scan->lexer);
    if (scan->open_parentheses == 0) {
        scan->entry->place = scan->lexer->place;
        scan->entry->indented = character == ' ' || character == '\t';
    }
    for (; !ends_line(character) && character != ';'; character = next_character(scan->lexer)) {
        if (!scan_character(scan, character))
            return false;
    }
    while (!ends_line(character))
        character = next_character(scan->lexer);
    end_token(scan);
    return character != EOF;
}

bool pq5_lexer_next(pq5_lexer *lexer, pq5_entry *entry)
{
    entry_scan scan = {.lexer = lexer, .entry = entry};
    *entry = (pq5_entry){0};
    lexer->text.size = 0;
    while (scan_line(&scan) && (scan.open_parentheses > 0 || entry->tokens.count == 0))
        continue;
    if (scan.open_parentheses > 0)
        fail(lexer, entry->place, "a parenthesis is never closed");
    entry->tokens.next = (const char *)lexer->text.data;
    return !lexer->failed && entry->tokens.count > 0;
}
