/* Signs and prints a batch of names at a time, so that signatures never pile up in memory,
 * unless a digest needs them all. */
#include "authority/base/parallel.h"
#include "authority/base/text.h"
#include "authority/keys/algorithms.h"
#include "authority/sign/previous.h"
#include "authority/sign/seal.h"
#include "authority/zone/zonemd.h"
#include "authority/zonefile/print.h"

#include <pthread.h>

#define NAMES_PER_THREAD 512
#define PIECE_SIZE ((size_t)256 << 10)

/* The lines of one name. */
typedef struct {
    pq5_buffer text, scratch;
    pq5_sign_totals totals;
} node_lines;

typedef struct {
    const pq5_sign_job *job;
    pq5_output_file *output;
    pq5_seal seal;
    pq5_buffer pending; /* sealed and written in large pieces, which is faster */
    pq5_sign_totals *totals;
    const pq5_node *nodes; /* of the batch at hand */
    node_lines *lines;

    bool has_digest;
    pthread_mutex_t lock;
    pq5_zone signatures; /* for the digest; under the lock */
} zone_writer;

static void add_totals(pq5_sign_totals *sum, pq5_sign_totals part)
{
    if (part.signatures > 0 &&
        (sum->signatures == 0 || pq5_time_is_before(part.first_expiration, sum->first_expiration)))
        sum->first_expiration = part.first_expiration;
    sum->signatures += part.signatures;
    sum->kept += part.kept;
}

static bool sign(const pq5_sign_job *job, pq5_wanted_signature *wanted, pq5_buffer *rdata)
{
    pq5_rrsig *rrsig = &wanted->rrsig;
    rrsig->inception = job->inception;
    rrsig->expiration = pq5_job_expiration(job, wanted->rrset);
    rrsig->signature.size = wanted->line.size = 0;
    pq5_buffer data = {0};
    pq5_rrsig_signed_data(&data, rrsig, wanted->rrset);
    pq5_rrsig_write(rdata, rrsig);
    size_t room = wanted->key->scheme->signature_size.max;
    size_t size = pq5_signer_sign(wanted->key->signer, pq5_buffer_bytes(&data),
                                  pq5_buffer_extend(rdata, room));
    rdata->size -= room - size;
    pq5_buffer_free(&data);
    return size > 0 || pq5_fail("signing %s %s with key %u failed",
                                PQ5_NAME_TEXT(pq5_record_owner(wanted->rrset.records)),
                                PQ5_TYPE_TEXT(rrsig->type_covered), rrsig->key_tag);
}

/* The signature is the last word of the line that ends the text. */
static bool decode_signature(pq5_buffer *text, pq5_buffer *rdata)
{
    const char *line = pq5_buffer_text(text);
    return pq5_parse_base64((const char *)memrchr(line, ' ', text->size) + 1, rdata);
}

static bool print_signature(zone_writer *writer, node_lines *lines, pq5_wanted_signature wanted)
{
    const pq5_sign_job *job = writer->job;
    pq5_bytes owner = pq5_record_owner(wanted.rrset.records);
    wanted.rrsig = (pq5_rrsig){.type_covered = wanted.rrset.type,
                               .algorithm = wanted.key->rdata.data[3],
                               .labels = pq5_rrsig_labels(owner),
                               .original_ttl = wanted.rrset.records->ttl,
                               .key_tag = wanted.rrsig.key_tag,
                               .signer = job->zone.apex};
    pq5_buffer *rdata = &lines->scratch;
    rdata->size = 0;
    bool kept = pq5_job_keep_signature(job, &wanted);
    if (!kept && !sign(job, &wanted, rdata))
        return false;
    if (kept && (wanted.line.size == 0 || writer->has_digest))
        pq5_rrsig_write(rdata, &wanted.rrsig);
    if (wanted.line.size > 0) {
        pq5_buffer_add(&lines->text, wanted.line);
        if (writer->has_digest && !decode_signature(&lines->text, rdata))
            return pq5_fail("%s has changed while it was read", job->previous_path);
        pq5_buffer_add_u8(&lines->text, '\n');
    }
    pq5_record record = pq5_record_of(owner, LDNS_RR_TYPE_RRSIG, wanted.rrsig.original_ttl,
                                      pq5_buffer_bytes(rdata));
    if (wanted.line.size == 0)
        pq5_record_print(&lines->text, &record, job->syntax);
    if (writer->has_digest) {
        pthread_mutex_lock(&writer->lock);
        pq5_zone_add(&writer->signatures, record);
        pthread_mutex_unlock(&writer->lock);
    }
    add_totals(&lines->totals, (pq5_sign_totals){1, kept, wanted.rrsig.expiration});
    return true;
}

static bool print_rrset(zone_writer *writer, node_lines *lines, const pq5_node *node,
                        pq5_rrset rrset)
{
    const pq5_sign_job *job = writer->job;
    size_t start = lines->text.size;
    for (size_t i = 0; i < rrset.count; i++)
        pq5_record_print(&lines->text, &rrset.records[i], job->syntax);
    size_t size = lines->text.size - start;
    for (const pq5_job_key *key = job->signing.items; key < job->signing.items + job->signing.count;
         key++) {
        pq5_wanted_signature wanted = {.rrset = rrset,
                                       .lines = pq5_bytes_of(lines->text.data + start, size),
                                       .key = &key->key,
                                       .rrsig.key_tag = key->tag};
        if (pq5_job_key_signs(key, node, rrset.type) && !print_signature(writer, lines, wanted))
            return false;
    }
    return true;
}

static bool print_node(zone_writer *writer, node_lines *lines, const pq5_node *node)
{
    const pq5_sign_job *job = writer->job;
    for (pq5_rrset rrset = {0}; pq5_node_next_rrset(node, &rrset);) {
        bool is_later =
            writer->has_digest && node == job->zone.nodes && rrset.type == LDNS_RR_TYPE_ZONEMD;
        if (!is_later && !print_rrset(writer, lines, node, rrset))
            return false;
    }
    /* The next signing finds the name's hash by this comment. */
    size_t index = (size_t)(node - job->zone.nodes);
    if (job->linked_names && index >= job->zone.name_count) {
        char text[PQ5_DNAME_TEXT_SIZE];
        lines->text.size--;
        pq5_buffer_add_text(&lines->text, " ; ");
        pq5_buffer_add_text(&lines->text,
                            pq5_dname_text(job->linked_names[index - job->zone.name_count], text));
        pq5_buffer_add_u8(&lines->text, '\n');
    }
    return true;
}

static bool print_batch_node(void *context, size_t index)
{
    zone_writer *writer = context;
    node_lines lines = writer->lines[index]; /* a copy, since neighbours share a cache line */
    bool ok = print_node(writer, &lines, &writer->nodes[index]);
    writer->lines[index] = lines;
    return ok;
}

static bool flush(zone_writer *writer)
{
    pq5_bytes text = pq5_buffer_bytes(&writer->pending);
    writer->pending.size = 0;
    pq5_seal_add(&writer->seal, text);
    return pq5_output_write(writer->output, text);
}

/* Leaves the lines empty, to be used again. */
static bool emit(zone_writer *writer, node_lines *lines)
{
    bool ok = writer->pending.size < PIECE_SIZE || flush(writer);
    pq5_buffer_add(&writer->pending, pq5_buffer_bytes(&lines->text));
    add_totals(writer->totals, lines->totals);
    lines->text.size = 0;
    lines->totals = (pq5_sign_totals){0};
    return ok;
}

static bool write_nodes(zone_writer *writer, size_t first, size_t end, size_t batch_size,
                        pq5_progress *progress)
{
    bool ok = true;
    for (; ok && first < end; first += batch_size) {
        size_t count = end - first < batch_size ? end - first : batch_size;
        writer->nodes = writer->job->zone.nodes + first;
        ok = pq5_parallel_for(count, print_batch_node, writer, progress);
        for (size_t i = 0; ok && i < count; i++)
            ok = emit(writer, &writer->lines[i]);
    }
    return ok;
}

static bool print_digests(zone_writer *writer, node_lines *lines)
{
    const pq5_zone *zone = &writer->job->zone;
    pq5_rrset rrset = pq5_node_rrset(zone->nodes, LDNS_RR_TYPE_ZONEMD);
    pq5_zone filled = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rrset.count; i++) {
        const pq5_record *blank = &rrset.records[i];
        uint8_t storage[PQ5_ZONEMD_MAX_SIZE];
        uint8_t algorithm = pq5_zonemd_algorithm(blank);
        pq5_bytes rdata = algorithm ? pq5_zonemd_make(zone, &writer->signatures, algorithm, storage)
                                    : pq5_record_rdata(blank);
        pq5_zone_add(&filled, pq5_record_of(zone->apex, rrset.type, blank->ttl, rdata));
        ok = rdata.size > 0;
    }
    rrset.records = filled.records;
    ok = ok && (rrset.count == 0 || print_rrset(writer, lines, zone->nodes, rrset));
    pq5_zone_free(&filled);
    return ok;
}

/* The last link of the chain ends the file, after glue and digests that would follow it, so that a
 * file that is cut short anywhere lacks a part of its chain or a signature. */
static bool write_zone(zone_writer *writer, size_t batch_size)
{
    const pq5_zone *zone = &writer->job->zone;
    size_t last = zone->node_count - 1;
    while (!pq5_node_has(&zone->nodes[last], writer->job->chain.type))
        last--;
    /* The SOA comes first all the same. */
    last = last > 0 ? last : zone->node_count - 1;
    pq5_progress progress;
    pq5_progress_start(&progress, "signing", zone->node_count - 1);
    node_lines *ending = &writer->lines[batch_size];
    if (!write_nodes(writer, 0, last, batch_size, &progress) ||
        !write_nodes(writer, last + 1, zone->node_count, batch_size, &progress) ||
        !print_node(writer, ending, &zone->nodes[last]))
        return false;
    node_lines *digests = last == 0 ? ending : writer->lines;
    if ((writer->has_digest && !print_digests(writer, digests)) || !emit(writer, writer->lines) ||
        !emit(writer, ending))
        return false;
    writer->pending.size--; /* the seal ends the line */
    return flush(writer);
}

static void print_algorithm_comments(const pq5_sign_job *job, pq5_buffer *out)
{
    pq5_algorithm_map known;
    pq5_algorithms_known(&known);
    for (size_t i = 0; i < job->signing.count; i++)
        pq5_algorithm_comment_print(out, &known, &job->signing.items[i].key);
}

bool pq5_job_sign_and_write(const pq5_sign_job *job, pq5_output_file *output,
                            pq5_sign_totals *totals)
{
    size_t batch_size = (size_t)NAMES_PER_THREAD * pq5_thread_count();
    zone_writer writer = {.job = job,
                          .output = output,
                          .totals = totals,
                          .lines = pq5_allocate(batch_size + 1, sizeof *writer.lines),
                          .has_digest = pq5_node_has(job->zone.nodes, LDNS_RR_TYPE_ZONEMD),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    pq5_seal_start(&writer.seal, job);
    print_algorithm_comments(job, &writer.pending);
    bool ok = write_zone(&writer, batch_size);
    pq5_seal_finish(&writer.seal, &writer.pending);
    ok = ok && pq5_output_write(output, pq5_buffer_bytes(&writer.pending));
    for (size_t i = 0; i <= batch_size; i++) {
        pq5_buffer_free(&writer.lines[i].text);
        pq5_buffer_free(&writer.lines[i].scratch);
    }
    free(writer.lines);
    pq5_buffer_free(&writer.pending);
    pq5_zone_free(&writer.signatures);
    return ok;
}
