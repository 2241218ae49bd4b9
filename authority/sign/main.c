/* pq5-signzone */
#include "authority/base/parallel.h"
#include "authority/base/text.h"
#include "authority/sign/previous.h"

static void summarize(const pq5_sign_job *job, const pq5_sign_totals *totals, size_t largest_answer)
{
    char expiration[PQ5_TIME_TEXT_SIZE];
    pq5_inform("signed %s with %s: %zu names, %zu signatures, valid until %s, "
               "answers up to about %zu bytes",
               PQ5_NAME_TEXT(job->zone.apex), PQ5_TYPE_TEXT(job->chain.type), job->zone.name_count,
               totals->signatures, pq5_time_text(totals->first_expiration, expiration),
               largest_answer);
    if (!job->previous)
        return;
    uint32_t serial = pq5_zone_serial(&job->zone);
    pq5_inform("kept %zu signatures and made %zu; the serial is %u", totals->kept,
               totals->signatures - totals->kept, serial);
    if (job->linked_names)
        pq5_inform("kept %zu NSEC5 hashes and made %zu", job->kept_hashes,
                   job->zone.node_count - job->zone.name_count - job->kept_hashes);
    if (totals->kept < totals->signatures &&
        !pq5_time_is_before(pq5_previous_serial(job->previous), serial))
        pq5_inform("secondaries will miss this version, as the serial has not risen; see --serial");
}

static bool write_signed_zone(const pq5_sign_job *job)
{
    size_t largest_answer = pq5_job_check_answer_sizes(job);
    pq5_sign_totals totals = {0};
    pq5_output_file output;
    if (!pq5_output_open(&output, job->output) ||
        !pq5_output_close(&output, pq5_job_sign_and_write(job, &output, &totals)))
        return false;
    if (!job->quiet)
        summarize(job, &totals, largest_answer);
    return true;
}

static void free_keys(pq5_job_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        pq5_key_free(&keys->items[i].key);
    free(keys->items);
}

int main(int argc, char **argv)
{
    pq5_sign_job job = {0};
    pq5_job_parse_arguments(&job, argc, argv);
    char *default_output = pq5_format("%s.signed", job.input);
    if (!job.output)
        job.output = default_output;
    if (!job.quiet)
        pq5_enable_progress();

    bool ok = pq5_job_load_keys(&job) && pq5_job_open_previous(&job) &&
              pq5_job_prepare_zone(&job) && pq5_job_add_chain(&job) && write_signed_zone(&job);

    if (job.previous)
        pq5_previous_close(job.previous);
    free(job.linked_names);
    free(default_output);
    free_keys(&job.signing);
    free_keys(&job.published);
    pq5_key_free(&job.nsec5.key);
    pq5_buffer_free(&job.salt);
    pq5_zone_free(&job.zone);
    return ok ? PQ5_EXIT_OK : PQ5_EXIT_FAILURE;
}
