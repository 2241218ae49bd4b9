#include "authority/keys/private_file.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"
#include "authority/keys/bind_format.h"
#include "authority/zone/rrsig.h"
#include "authority/zonefile/lexer.h"
#include "dns/algorithm_map.h"

#include <errno.h>
#include <strings.h>

#define FORMAT_VERSION "pq5-1"
#define MAX_FIELDS 64

/* Field names keep their colon. */
typedef struct {
    pq5_place place;
    pq5_buffer names[MAX_FIELDS], values[MAX_FIELDS];
    size_t count;
} key_fields;

bool pq5_private_file_print(pq5_buffer *out, const pq5_key *key)
{
    if (pq5_bind_format_holds(key))
        return pq5_bind_format_print(out, key) || pq5_fail("cannot encode the private key");
    pq5_buffer_add_text(out, "Private-key-format: " FORMAT_VERSION "\n");
    pq5_buffer_add_text(out, key->signer ? "Scheme: " : "VRF: ");
    pq5_buffer_add_text(out, key->signer ? key->scheme->name : key->vrf->name);
    pq5_buffer_add_text(out, "\nPrivateKey: ");
    pq5_print_base64(out, key->signer ? pq5_signer_secret_key(key->signer)
                                      : pq5_prover_secret_key(key->prover));
    pq5_buffer_add_u8(out, '\n');
    return true;
}

static bool read_fields(key_fields *fields)
{
    pq5_lexer lexer = {.stream = fopen(fields->place.file, "re"), .place = fields->place};
    if (!lexer.stream)
        return pq5_fail("cannot read %s: %s", fields->place.file, strerror(errno));
    for (pq5_entry entry; fields->count < MAX_FIELDS && pq5_lexer_next(&lexer, &entry);) {
        pq5_buffer_add_text(&fields->names[fields->count], pq5_token_take(&entry.tokens));
        if (entry.tokens.count > 0)
            pq5_buffer_add_text(&fields->values[fields->count], entry.tokens.next);
        fields->count++;
    }
    fclose(lexer.stream);
    pq5_buffer_free_secret(&lexer.text);
    return !lexer.failed;
}

/* The value's first word; empty if the field is missing. */
static const char *field(key_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (strcasecmp(pq5_buffer_text(&fields->names[i]), name) == 0)
            return pq5_buffer_text(&fields->values[i]);
    }
    return "";
}

static bool decode_secret(key_fields *fields, pq5_buffer *secret)
{
    return pq5_parse_base64(field(fields, "PrivateKey:"), secret) ||
           pq5_fail_at(fields->place, "PrivateKey is missing or not base64");
}

static bool decode_own(key_fields *fields, pq5_key *key, pq5_buffer *secret)
{
    if (key->type == PQ5_TYPE_NSEC5KEY) {
        key->vrf = pq5_vrf_by_name(field(fields, "VRF:"));
        if (!key->vrf)
            return pq5_fail_at(fields->place, "unknown VRF '%.40s'", field(fields, "VRF:"));
    } else {
        const char *name = field(fields, "Scheme:");
        const char *problem = pq5_algorithm_parse_scheme(name, &key->scheme);
        if (problem)
            return pq5_fail_at(fields->place, "this build has no scheme '%.60s': %s", name,
                               problem);
    }
    return decode_secret(fields, secret);
}

/* ldns gets a clean copy, since it knows neither CRLF nor comments. */
static bool decode_classical(key_fields *fields, pq5_buffer *secret)
{
    pq5_buffer text = {0};
    for (size_t i = 0; i < fields->count; i++) {
        pq5_buffer_add(&text, pq5_buffer_bytes(&fields->names[i]));
        pq5_buffer_add_u8(&text, ' ');
        pq5_buffer_add(&text, pq5_buffer_bytes(&fields->values[i]));
        bool is_algorithm = strcmp(pq5_buffer_text(&fields->names[i]), "Algorithm:") == 0;
        pq5_buffer_add_text(&text, is_algorithm ? " \n" : "\n");
    }
    bool ok = pq5_bind_format_to_pkcs8(pq5_buffer_bytes(&text), secret);
    pq5_buffer_free_secret(&text);
    return ok || pq5_fail_at(fields->place, "the private key is incomplete or damaged");
}

static bool decode_seed(key_fields *fields, pq5_buffer *secret)
{
    return decode_secret(fields, secret) &&
           (secret->size == PQ5_MLDSA_SEED_SIZE ||
            pq5_fail_at(fields->place, "PrivateKey has %zu bytes, but an ML-DSA seed has %d",
                        secret->size, PQ5_MLDSA_SEED_SIZE));
}

static bool decode_bind(key_fields *fields, pq5_key *key, pq5_buffer *secret)
{
    pq5_algorithm_map iana;
    pq5_algorithm_map_init(&iana);
    uint8_t number = 0;
    if (key->type == LDNS_RR_TYPE_DNSKEY &&
        pq5_algorithm_parse_number(field(fields, "Algorithm:"), &number))
        key->scheme = iana.schemes[number];
    if (!key->scheme)
        return pq5_fail_at(fields->place, "BIND's format is read for RSA, ECDSA, EdDSA and "
                                          "ML-DSA-44 signing keys only");
    if (!pq5_scheme_available(key->scheme))
        return pq5_fail_at(fields->place, "this build has no scheme '%s'", key->scheme->name);
    return key->scheme->post_quantum ? decode_seed(fields, secret)
                                     : decode_classical(fields, secret);
}

static bool decode(key_fields *fields, pq5_key *key, pq5_buffer *secret)
{
    const char *format = field(fields, "Private-key-format:");
    if (!*format)
        return pq5_fail_at(fields->place, "not a private key: no line gives a Private-key-format");
    if (strcasecmp(format, FORMAT_VERSION) == 0)
        return decode_own(fields, key, secret);
    if (strncmp(format, "v1.", 3) == 0)
        return decode_bind(fields, key, secret);
    return pq5_fail_at(fields->place,
                       "Private-key-format is '%.20s'; known are " FORMAT_VERSION " and BIND's v1",
                       format);
}

static bool join_halves(pq5_key *key, pq5_bytes secret)
{
    pq5_bytes rdata = pq5_buffer_bytes(&key->rdata);
    if (key->scheme) {
        key->signer = pq5_signer_load(key->scheme, pq5_dnskey_parse(rdata).public_key, secret);
        return key->signer != NULL;
    }
    key->prover = pq5_prover_load(key->vrf, secret);
    return key->prover && rdata.data[0] == key->vrf->algorithm &&
           pq5_bytes_equal(pq5_bytes_from(rdata, 1), pq5_prover_public_key(key->prover));
}

bool pq5_private_file_read(pq5_key *key, const char *path)
{
    key_fields fields = {.place.file = path};
    pq5_buffer secret = {0};
    bool ok = read_fields(&fields) && decode(&fields, key, &secret);
    if (ok && !join_halves(key, pq5_buffer_bytes(&secret)))
        ok = pq5_fail_at(fields.place, "the private key does not match the public key beside it");
    pq5_buffer_free_secret(&secret);
    for (size_t i = 0; i < fields.count; i++) {
        pq5_buffer_free_secret(&fields.names[i]);
        pq5_buffer_free_secret(&fields.values[i]);
    }
    return ok;
}
