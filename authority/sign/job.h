/* One run of the signer, and its steps in order. Each step reports its own failure. */
#ifndef PQ5_AUTHORITY_SIGN_JOB_H
#define PQ5_AUTHORITY_SIGN_JOB_H

#include "authority/base/output_file.h"
#include "authority/chain/chain.h"
#include "authority/keys/key.h"

typedef struct {
    const char *base;
    pq5_key key;
    uint16_t tag;
    bool signs_keys, signs_data;
} pq5_job_key;

typedef struct {
    pq5_job_key *items;
    size_t count;
} pq5_job_keys;

typedef enum {
    PQ5_SERIAL_KEEP,
    PQ5_SERIAL_INCREMENT,
    PQ5_SERIAL_UNIXTIME,
    PQ5_SERIAL_DATE,
} pq5_serial_policy;

typedef struct pq5_previous pq5_previous;

typedef struct {
    const char *input, *output, *previous_path;
    pq5_name origin;
    pq5_job_keys signing, published;
    pq5_job_key nsec5;
    pq5_chain_parameters chain;
    pq5_buffer salt;
    uint32_t now, inception, expiration;
    bool has_expiration; /* it was given */
    bool spreads_expiration;
    pq5_serial_policy serial;
    pq5_syntax syntax;
    bool opt_out, zonemd, quiet;

    pq5_previous *previous; /* or NULL */
    pq5_zone zone;
    size_t kept_hashes;
    pq5_bytes *linked_names; /* for each NSEC5 record in order, the name that it stands for */
} pq5_sign_job;

/* Ends the process on a usage error. */
void pq5_job_parse_arguments(pq5_sign_job *job, int argc, char **argv);

/* Loads the keys, checks them against one another, and settles what each one signs. */
bool pq5_job_load_keys(pq5_sign_job *job);

/* Reads the zone, strips an earlier signing, and publishes the keys in it. */
bool pq5_job_prepare_zone(pq5_sign_job *job);

/* Sets the serial, and puts blanks in place of the digests that are to be made. */
bool pq5_job_set_version(pq5_sign_job *job);

bool pq5_job_add_chain(pq5_sign_job *job);

/* Warns of answers too large for a DNS message. Gives the size of the largest. */
size_t pq5_job_check_answer_sizes(const pq5_sign_job *job);

typedef struct {
    size_t signatures, kept;
    uint32_t first_expiration;
} pq5_sign_totals;

bool pq5_job_sign_and_write(const pq5_sign_job *job, pq5_output_file *output,
                            pq5_sign_totals *totals);

bool pq5_job_key_signs(const pq5_job_key *key, const pq5_node *node, uint16_t type);

#endif
