/* The words that stand for numbers in RDATA. */
#include "authority/zonefile/fields.h"
#include "dns/algorithm_map.h"

#include <strings.h>

/* Each list has the words for its first number and those that follow.
 * Algorithms are here in BIND's spelling; dns/ has IANA's. */
static const struct {
    pq5_field kind;
    uint16_t first;
    const char *words;
} lists[] = {
    {PQ5_FIELD_ALGORITHM, 6, "NSEC3DSA NSEC3RSASHA1"},
    {PQ5_FIELD_ALGORITHM, 12, "ECCGOST ECDSA256 ECDSA384"},
    {PQ5_FIELD_PROTOCOL, 0, "NONE TLS EMAIL DNSSEC IPSEC"},
    {PQ5_FIELD_PROTOCOL, 255, "ALL"},
    {PQ5_FIELD_DIGEST, 1, "SHA-1 SHA-256 GOST SHA-384 GOST-2012 SM3"},
    {PQ5_FIELD_DIGEST, 1, "SHA1 SHA256"},
    {PQ5_FIELD_DIGEST, 4, "SHA384"},
    {PQ5_FIELD_CERTIFICATE, 1, "PKIX SPKI PGP IPKIX ISPKI IPGP ACPKIX IACPKIX"},
    {PQ5_FIELD_CERTIFICATE, 253, "URI OID"},
    {PQ5_FIELD_SCHEME, 1, "NOTIFY"},
    {PQ5_FIELD_USAGE, 0, "PKIX-TA PKIX-EE DANE-TA DANE-EE"},
    {PQ5_FIELD_USAGE, 255, "PrivCert"},
    {PQ5_FIELD_SELECTOR, 0, "Cert SPKI"},
    {PQ5_FIELD_SELECTOR, 255, "PrivSel"},
    {PQ5_FIELD_MATCHING, 0, "Full SHA2-256 SHA2-512"},
    {PQ5_FIELD_MATCHING, 255, "PrivMatch"},
    {PQ5_FIELD_KEY_FLAGS, 0,
     "SIG0 SIG1 SIG2 SIG3 SIG4 SIG5 SIG6 SIG7 SIG8 SIG9 SIG10 SIG11 SIG12 SIG13 SIG14 SIG15"},
    {PQ5_FIELD_KEY_FLAGS, 0, "USER KSK"},
    {PQ5_FIELD_KEY_FLAGS, 0x0010, "FLAG11"},
    {PQ5_FIELD_KEY_FLAGS, 0x0020, "FLAG10"},
    {PQ5_FIELD_KEY_FLAGS, 0x0040, "FLAG9"},
    {PQ5_FIELD_KEY_FLAGS, 0x0080, "FLAG8"},
    {PQ5_FIELD_KEY_FLAGS, 0x0100, "ZONE"},
    {PQ5_FIELD_KEY_FLAGS, 0x0200, "HOST"},
    {PQ5_FIELD_KEY_FLAGS, 0x0300, "NTYP3"},
    {PQ5_FIELD_KEY_FLAGS, 0x0400, "FLAG5"},
    {PQ5_FIELD_KEY_FLAGS, 0x0800, "FLAG4"},
    {PQ5_FIELD_KEY_FLAGS, 0x1000, "EXTEND"},
    {PQ5_FIELD_KEY_FLAGS, 0x2000, "FLAG2"},
    {PQ5_FIELD_KEY_FLAGS, 0x4000, "NOCONF"},
    {PQ5_FIELD_KEY_FLAGS, 0x8000, "NOAUTH"},
    {PQ5_FIELD_KEY_FLAGS, 0xc000, "NOKEY"},
};

static bool find_word(pq5_field kind, const char *text, size_t length, uint32_t *value)
{
    for (size_t i = 0; i < PQ5_COUNT_OF(lists); i++) {
        *value = lists[i].first;
        for (const char *word = lists[i].words; lists[i].kind == kind && *word; ++*value) {
            size_t size = strcspn(word, " ");
            if (size == length && strncasecmp(word, text, size) == 0)
                return true;
            word += size + (word[size] == ' ');
        }
    }
    return false;
}

/* Hexadecimal, or the flags of RFC 2535 section 3.1.2 joined by '|'. */
static bool parse_key_flags(const char *text, uint32_t *flags)
{
    if (isdigit((unsigned char)*text)) {
        char *end;
        unsigned long number = strtoul(text, &end, 16);
        *flags = (uint32_t)number;
        return !*end && number <= UINT16_MAX;
    }
    *flags = 0;
    do {
        size_t length = strcspn(text, "|");
        uint32_t flag;
        if (!find_word(PQ5_FIELD_KEY_FLAGS, text, length, &flag))
            return false;
        *flags |= flag;
        text += length + (text[length] == '|');
    } while (*text);
    return true;
}

bool pq5_field_mnemonic(pq5_field kind, const char *text, uint32_t *value)
{
    uint8_t algorithm;
    uint16_t type;
    if (kind == PQ5_FIELD_KEY_FLAGS)
        return parse_key_flags(text, value);
    if (kind == PQ5_FIELD_TYPE && pq5_type_parse(text, &type))
        *value = type;
    else if (kind == PQ5_FIELD_ALGORITHM && pq5_algorithm_parse_number(text, &algorithm))
        *value = algorithm;
    else
        return find_word(kind, text, strlen(text), value);
    return true;
}
