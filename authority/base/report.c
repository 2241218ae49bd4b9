#include "authority/base/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define MESSAGE_SIZE 4096

static bool muted;
static atomic_bool status_shown;

void pq5_mute_reports(void)
{
    muted = true;
}

void pq5_clear_status(void)
{
    if (atomic_exchange(&status_shown, false))
        fputs("\r\033[K", stderr);
}

static void report(pq5_place place, const char *kind, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    /* Messages quote input, which must not reach a terminal as control codes. */
    for (char *at = message; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    if (muted)
        return;
    pq5_clear_status();
    const char *program = program_invocation_short_name;
    if (place.line)
        fprintf(stderr, "%s: %s:%u: %s%s\n", program, place.file, place.line, kind, message);
    else if (place.file)
        fprintf(stderr, "%s: %s: %s%s\n", program, place.file, kind, message);
    else
        fprintf(stderr, "%s: %s%s\n", program, kind, message);
}

#define REPORT(place, kind)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        report(place, kind, format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)

static const pq5_place nowhere;

bool pq5_fail(const char *format, ...)
{
    REPORT(nowhere, "error: ");
    return false;
}

bool pq5_fail_at(pq5_place place, const char *format, ...)
{
    REPORT(place, "error: ");
    return false;
}

void pq5_warn(const char *format, ...)
{
    REPORT(nowhere, "warning: ");
}

void pq5_warn_at(pq5_place place, const char *format, ...)
{
    REPORT(place, "warning: ");
}

void pq5_show_status(const char *format, ...)
{
    char status[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status, sizeof status, format, arguments);
    va_end(arguments);
    if (!isatty(STDERR_FILENO)) {
        pq5_inform("%s", status);
        return;
    }
    fprintf(stderr, "\r%s: %s\033[K", program_invocation_short_name, status);
    status_shown = true;
}

void pq5_inform(const char *format, ...)
{
    REPORT(nowhere, "");
}
