#include "authority/secondary/follower.h"

#include "authority/base/output_file.h"
#include "authority/base/text.h"
#include "authority/net/listener.h"
#include "authority/secondary/transfer.h"
#include "authority/serve/zone_responder.h"
#include "authority/zone/rules.h"
#include "authority/zonefile/print.h"
#include "authority/zonefile/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAUSE_MS 250 /* between two checks, however many NOTIFYs come */
#define MAX_WAIT_SECONDS 86400
#define MAX_FIRST_RETRY_SECONDS 10

static pq5_bytes apex_of(const pq5_follower *self)
{
    return pq5_name_bytes(&self->primary.zone);
}

static const pq5_zone *version_in_use(const pq5_follower *self)
{
    return pq5_zone_responder_zone(self->zones, apex_of(self));
}

static uint32_t timer_of(const pq5_zone *zone, pq5_soa_number timer)
{
    uint32_t seconds = pq5_soa_get(pq5_zone_soa(zone), timer);
    return seconds > 0 ? seconds : 1;
}

/* The clock may have been about to tick. */
static time_t expiry_of(const pq5_zone *zone, time_t confirmed)
{
    return confirmed + 1 + timer_of(zone, PQ5_SOA_EXPIRE);
}

/* A zone must not expire between two checks, even if its timers say so. */
static uint32_t refresh_interval(const pq5_zone *zone)
{
    uint32_t refresh = timer_of(zone, PQ5_SOA_REFRESH);
    uint32_t most = timer_of(zone, PQ5_SOA_EXPIRE) / 2 + 1;
    return refresh < most ? refresh : most;
}

static bool write_copy(const pq5_zone *zone, const char *path)
{
    static pthread_mutex_t one_output_file = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_output_file);
    pq5_output_file output;
    bool ok = pq5_output_open(&output, path);
    if (ok) {
        pq5_buffer line = {0};
        for (size_t i = 0; ok && i < zone->record_count; i++) {
            line.size = 0;
            pq5_record_print(&line, &zone->records[i], PQ5_SYNTAX_GENERIC);
            ok = pq5_output_write(&output, pq5_buffer_bytes(&line));
        }
        pq5_buffer_free(&line);
        ok = pq5_output_close(&output, ok);
    }
    pthread_mutex_unlock(&one_output_file);
    return ok;
}

/* The copy's time of change is when the primary last confirmed it, so a restart keeps the expiry.
 */
static void confirm(pq5_follower *self)
{
    const pq5_zone *zone = version_in_use(self);
    self->expiry = expiry_of(zone, time(NULL));
    pq5_zone_responder_set_expiry(self->zones, apex_of(self), self->expiry);
    if (self->copy_path)
        self->copy_is_current =
            (self->copy_is_current && utimensat(AT_FDCWD, self->copy_path, NULL, 0) == 0) ||
            write_copy(zone, self->copy_path);
}

/* A copy that is damaged only means waiting for the primary. One of another zone is not ours. */
static bool read_copy(pq5_follower *self)
{
    struct stat status;
    if (stat(self->copy_path, &status) != 0)
        return errno == ENOENT || pq5_fail("cannot read %s: %s", self->copy_path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return pq5_fail("%s is not a file", self->copy_path);
    pq5_zone zone = {0};
    bool loaded = pq5_zone_load(&zone, self->copy_path, (pq5_bytes){0});
    bool is_ours = !loaded || pq5_zone_check_apex(&zone, apex_of(self));
    if (loaded && is_ours) {
        time_t expiry =
            expiry_of(&zone, status.st_mtime < time(NULL) ? status.st_mtime : time(NULL));
        self->copy_is_current = pq5_zone_responder_adopt(self->zones, &zone, expiry, true);
        self->expiry = self->copy_is_current ? expiry : 0;
    }
    pq5_zone_free(&zone);
    if (is_ours && !self->copy_is_current)
        pq5_warn("the next transfer will replace %s", self->copy_path);
    return is_ours;
}

/* Once a version has expired, any other is better, also one whose serial has gone back. */
static bool is_wanted(const pq5_follower *self, uint32_t serial)
{
    if (time(NULL) >= self->expiry)
        return true;
    uint32_t own = pq5_zone_serial(version_in_use(self));
    return pq5_time_is_before(own, serial) ||
           pq5_fail("%s has serial %u of %s, which is not newer than ours, %u", self->primary.label,
                    serial, PQ5_NAME_TEXT(apex_of(self)), own);
}

static bool transfer(pq5_follower *self)
{
    pq5_zone zone = {0};
    bool ok = pq5_fetch_zone(&self->primary, &zone) && is_wanted(self, pq5_zone_serial(&zone)) &&
              pq5_zone_responder_adopt(self->zones, &zone, expiry_of(&zone, time(NULL)), false);
    pq5_zone_free(&zone);
    self->copy_is_current &= !ok;
    return ok;
}

static bool refresh(pq5_follower *self)
{
    const pq5_zone *zone = version_in_use(self);
    uint32_t serial;
    if (!zone)
        return transfer(self);
    return pq5_fetch_serial(&self->primary, &serial) &&
           (serial == pq5_zone_serial(zone) || (is_wanted(self, serial) && transfer(self)));
}

static uint32_t report_failure(const pq5_follower *self, uint32_t last_wait)
{
    const pq5_zone *zone = version_in_use(self);
    uint32_t wait = 2 * last_wait < MAX_FIRST_RETRY_SECONDS ? 2 * last_wait + !last_wait
                                                            : MAX_FIRST_RETRY_SECONDS;
    if (zone && time(NULL) < self->expiry) {
        pq5_warn("keeping serial %u of %s", pq5_zone_serial(zone), PQ5_NAME_TEXT(apex_of(self)));
        return timer_of(zone, PQ5_SOA_RETRY);
    }
    pq5_warn("%s %s, and gets SERVFAIL", PQ5_NAME_TEXT(apex_of(self)),
             zone ? "has expired" : "is not loaded yet");
    return zone && timer_of(zone, PQ5_SOA_RETRY) < wait ? timer_of(zone, PQ5_SOA_RETRY) : wait;
}

/* False once the thread is to end. */
static bool wait_for(const pq5_follower *self, int milliseconds, bool may_wake)
{
    struct pollfd signals[] = {{self->primary.stop_signal, POLLIN, 0},
                               {self->wake_signal, POLLIN, 0}};
    poll(signals, may_wake ? 2 : 1, milliseconds);
    if (signals[1].revents)
        eventfd_read(self->wake_signal, &(eventfd_t){0});
    return !signals[0].revents;
}

static void *follow(void *argument)
{
    pq5_follower *self = argument;
    uint32_t seconds = 0;
    do {
        if (refresh(self)) {
            confirm(self);
            seconds = refresh_interval(version_in_use(self));
        } else if (wait_for(self, 0, false)) {
            seconds = report_failure(self, seconds);
        }
        seconds = seconds < MAX_WAIT_SECONDS ? seconds : MAX_WAIT_SECONDS;
    } while (wait_for(self, PAUSE_MS, false) &&
             wait_for(self, (int)seconds * 1000 - PAUSE_MS, true));
    return NULL;
}

bool pq5_follower_prepare(pq5_follower *follower, const pq5_secondary_settings *settings,
                          pq5_responder *zones)
{
    *follower = (pq5_follower){.primary = {.zone = settings->zone,
                                           .address = settings->primary,
                                           .label = pq5_address_text(&settings->primary),
                                           .max_size = settings->max_size,
                                           .stop_signal = eventfd(0, EFD_CLOEXEC)},
                               .copy_path = settings->copy_path,
                               .zones = zones,
                               .wake_signal = eventfd(0, EFD_CLOEXEC)};
    if (follower->primary.stop_signal < 0 || follower->wake_signal < 0)
        return pq5_fail("eventfd: %s", strerror(errno));
    return (!settings->key_path || pq5_tsig_key_read(&follower->primary.key, settings->key_path)) &&
           pq5_zone_responder_await(zones, apex_of(follower)) &&
           (!settings->copy_path || read_copy(follower));
}

bool pq5_follower_start(pq5_follower *follower)
{
    int failure = pthread_create(&follower->thread, NULL, follow, follower);
    follower->running = !failure;
    return !failure || pq5_fail("cannot start a thread: %s", strerror(failure));
}

void pq5_follower_wake(const pq5_follower *follower)
{
    eventfd_write(follower->wake_signal, 1);
}

void pq5_follower_free(pq5_follower *follower)
{
    eventfd_write(follower->primary.stop_signal, 1);
    if (follower->running)
        pthread_join(follower->thread, NULL);
    close(follower->primary.stop_signal);
    close(follower->wake_signal);
    free(follower->primary.label);
    pq5_buffer_free_secret(&follower->primary.key.secret);
}
