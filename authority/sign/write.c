/* Signs and prints a batch of names at a time, so that signatures never pile up in memory. */
#include "authority/base/parallel.h"
#include "authority/sign/job.h"
#include "authority/zone/rrsig.h"
#include "authority/zonefile/print.h"

#define NAMES_PER_THREAD 256

typedef struct {
    const pq5_sign_job *job;
    const pq5_node *nodes;
    pq5_buffer *texts; /* one per node */
    atomic_size_t signatures;
} signing_batch;

static bool print_signature(pq5_buffer *out, const pq5_sign_job *job, const pq5_key *key,
                            pq5_rrset rrset)
{
    pq5_dnskey dnskey = pq5_dnskey_parse(pq5_buffer_bytes(&key->rdata));
    pq5_bytes owner = pq5_record_owner(rrset.records);
    pq5_rrsig rrsig = {.type_covered = rrset.type,
                       .algorithm = dnskey.algorithm,
                       .labels = pq5_rrsig_labels(owner),
                       .original_ttl = rrset.records->ttl,
                       .expiration = job->expiration,
                       .inception = job->inception,
                       .key_tag = dnskey.key_tag,
                       .signer = job->zone.apex};
    pq5_buffer data = {0};
    pq5_buffer rdata = {0};
    pq5_rrsig_signed_data(&data, &rrsig, rrset);
    pq5_rrsig_write(&rdata, &rrsig);
    size_t room = key->scheme->signature_size.max;
    size_t size =
        pq5_signer_sign(key->signer, pq5_buffer_bytes(&data), pq5_buffer_extend(&rdata, room));
    rdata.size -= room - size;
    pq5_record record =
        pq5_record_of(owner, LDNS_RR_TYPE_RRSIG, rrsig.original_ttl, pq5_buffer_bytes(&rdata));
    pq5_record_print(out, &record, job->syntax);
    pq5_buffer_free(&data);
    pq5_buffer_free(&rdata);
    return size > 0 || pq5_fail("signing %s %s with key %u failed", PQ5_NAME_TEXT(owner),
                                PQ5_TYPE_TEXT(rrset.type), dnskey.key_tag);
}

static bool print_node(void *context, size_t index)
{
    signing_batch *batch = context;
    const pq5_sign_job *job = batch->job;
    const pq5_node *node = &batch->nodes[index];
    pq5_buffer text = batch->texts[index]; /* a copy, since neighbours share a cache line */
    text.size = 0;
    bool ok = true;
    for (pq5_rrset rrset = {0}; ok && pq5_node_next_rrset(node, &rrset);) {
        for (size_t i = 0; i < rrset.count; i++)
            pq5_record_print(&text, &rrset.records[i], job->syntax);
        for (size_t i = 0; ok && i < job->signing.count; i++) {
            if (!pq5_job_key_signs(&job->signing.items[i], node, rrset.type))
                continue;
            ok = print_signature(&text, job, &job->signing.items[i].key, rrset);
            batch->signatures++;
        }
    }
    batch->texts[index] = text;
    return ok;
}

bool pq5_job_sign_and_write(const pq5_sign_job *job, pq5_output_file *output, size_t *signatures)
{
    size_t total = job->zone.node_count;
    size_t batch_size = (size_t)NAMES_PER_THREAD * pq5_thread_count();
    signing_batch batch = {.job = job, .texts = pq5_allocate(batch_size, sizeof *batch.texts)};
    pq5_progress progress;
    pq5_progress_start(&progress, "signing", total);
    bool ok = true;
    for (size_t first = 0; ok && first < total; first += batch_size) {
        size_t count = total - first < batch_size ? total - first : batch_size;
        batch.nodes = job->zone.nodes + first;
        ok = pq5_parallel_for(count, print_node, &batch, &progress);
        for (size_t i = 0; ok && i < count; i++)
            ok = pq5_output_write(output, pq5_buffer_bytes(&batch.texts[i]));
    }
    for (size_t i = 0; i < batch_size; i++)
        pq5_buffer_free(&batch.texts[i]);
    free(batch.texts);
    *signatures = batch.signatures;
    return ok;
}
