#include "authority/zone/type.h"

#include "authority/base/text.h"

#include <strings.h>

/* The first syntax that writes a type's name. */
#define COMMON PQ5_SYNTAX_GENERIC
#define OURS PQ5_SYNTAX_NAMED
#define RARE PQ5_SYNTAX_MESSAGE

typedef struct {
    uint16_t number;
    pq5_syntax syntax;
    const char *name, *fields;
} type_row;

/* IANA's registry, in its order. NSAP-PTR is not on RFC 4034's list of types with lowered names,
 * but BIND lowers it; in lower case, it verifies everywhere. */
static const type_row types[] = {
    {1, COMMON, "A", "a"},
    {2, COMMON, "NS", "n"},
    {3, COMMON, "MD", "n"},
    {4, COMMON, "MF", "n"},
    {5, COMMON, "CNAME", "n"},
    {6, COMMON, "SOA", "nn4dddd"},
    {7, COMMON, "MB", "n"},
    {8, COMMON, "MG", "n"},
    {9, COMMON, "MR", "n"},
    {10, RARE, "NULL", NULL},
    {11, COMMON, "WKS", "aw"},
    {12, COMMON, "PTR", "n"},
    {13, COMMON, "HINFO", "ss"},
    {14, COMMON, "MINFO", "nn"},
    {15, COMMON, "MX", "2n"},
    {16, COMMON, "TXT", "s*s"},
    {17, COMMON, "RP", "nn"},
    {18, COMMON, "AFSDB", "2n"},
    {19, COMMON, "X25", "s"},
    {20, COMMON, "ISDN", "s?s"},
    {21, COMMON, "RT", "2n"},
    {22, COMMON, "NSAP", "q"},
    {23, RARE, "NSAP-PTR", "n"},
    {24, COMMON, "SIG", "yA14tt2nb"},
    {25, COMMON, "KEY", "FPA?b"},
    {26, COMMON, "PX", "2nn"},
    {27, RARE, "GPOS", "sss"},
    {28, COMMON, "AAAA", "6"},
    {29, COMMON, "LOC", "L"},
    {30, RARE, "NXT", "n?B"},
    {31, RARE, "EID", "x"},
    {32, RARE, "NIMLOC", "x"},
    {33, COMMON, "SRV", "222n"},
    {34, RARE, "ATMA", "T"},
    {35, COMMON, "NAPTR", "22sssn"},
    {36, COMMON, "KX", "2n"},
    {37, COMMON, "CERT", "C2Ab"},
    {38, RARE, "A6", "X"},
    {39, COMMON, "DNAME", "n"},
    {40, RARE, "SINK", "111?b"},
    {41, RARE, "OPT", NULL},
    {42, COMMON, "APL", "?p"},
    {43, COMMON, "DS", "2ADx"},
    {44, COMMON, "SSHFP", "11?x"},
    {45, COMMON, "IPSECKEY", "I"},
    {46, COMMON, "RRSIG", "yA14tt2nb"},
    {47, COMMON, "NSEC", "N?m"},
    {48, COMMON, "DNSKEY", "FPAb"},
    {49, COMMON, "DHCID", "b"},
    {50, COMMON, "NSEC3", "D12zh?m"},
    {51, COMMON, "NSEC3PARAM", "D12z"},
    {52, COMMON, "TLSA", "UOMx"},
    {53, COMMON, "SMIMEA", "UOMx"},
    {55, RARE, "HIP", "H*N"},
    {56, RARE, "NINFO", "s*s"},
    {57, RARE, "RKEY", "FPAb"},
    {58, RARE, "TALINK", "NN"},
    {59, COMMON, "CDS", "2ADx"},
    {60, COMMON, "CDNSKEY", "FPAb"},
    {61, COMMON, "OPENPGPKEY", "b"},
    {62, COMMON, "CSYNC", "42?m"},
    {63, COMMON, "ZONEMD", "411x"},
    {64, COMMON, "SVCB", "2N?v"},
    {65, COMMON, "HTTPS", "2N?v"},
    {66, RARE, "DSYNC", "yY2N"},
    {67, RARE, "HHIT", "b"},
    {68, RARE, "BRID", "b"},
    {99, COMMON, "SPF", "s*s"},
    {100, RARE, "UINFO", NULL},
    {101, RARE, "UID", NULL},
    {102, RARE, "GID", NULL},
    {103, RARE, "UNSPEC", NULL},
    {104, COMMON, "NID", "2l"},
    {105, COMMON, "L32", "2a"},
    {106, COMMON, "L64", "2l"},
    {107, COMMON, "LP", "2N"},
    {108, COMMON, "EUI48", "e"},
    {109, COMMON, "EUI64", "E"},
    {128, RARE, "NXNAME", NULL},
    {249, RARE, "TKEY", NULL},
    {250, RARE, "TSIG", NULL},
    {251, RARE, "IXFR", NULL},
    {252, RARE, "AXFR", NULL},
    {253, RARE, "MAILB", NULL},
    {254, RARE, "MAILA", NULL},
    {255, RARE, "ANY", NULL},
    {256, COMMON, "URI", "22S"},
    {257, COMMON, "CAA", "1gS"},
    {258, RARE, "AVC", "s*s"},
    {259, RARE, "DOA", "441so"},
    {260, RARE, "AMTRELAY", "R"},
    {261, RARE, "RESINFO", "s*s"},
    {262, RARE, "WALLET", "s*s"},
    {263, RARE, "CLA", "s*s"},
    {264, RARE, "IPN", NULL},
    {32768, RARE, "TA", "2ADx"},
    {32769, COMMON, "DLV", "2ADx"},
    {PQ5_TYPE_NSEC5, OURS, "NSEC5", "21h?m"},
    {PQ5_TYPE_NSEC5KEY, OURS, "NSEC5KEY", "1b"},
    {PQ5_TYPE_NSEC5PROOF, OURS, "NSEC5PROOF", "2b"},
    {65533, RARE, "KEYDATA", "tttFPA?b"},
};

static const type_row *find_row(uint16_t type)
{
    if (type > 0 && type <= PQ5_COUNT_OF(types) && types[type - 1].number == type)
        return &types[type - 1];
    size_t low = 0;
    for (size_t high = PQ5_COUNT_OF(types); high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (types[middle].number <= type)
            low = middle;
        else
            high = middle;
    }
    return types[low].number == type ? &types[low] : NULL;
}

bool pq5_type_is_nsec5(uint16_t type)
{
    return type >= PQ5_TYPE_NSEC5 && type <= PQ5_TYPE_NSEC5PROOF;
}

bool pq5_type_is_data(uint16_t type)
{
    return type != 0 && type != LDNS_RR_TYPE_OPT && (type < 128 || type > LDNS_RR_TYPE_ANY);
}

bool pq5_type_is_named(uint16_t type, pq5_syntax syntax)
{
    const type_row *row = find_row(type);
    return row && row->syntax <= syntax;
}

const char *pq5_type_fields(uint16_t type)
{
    const type_row *row = find_row(type);
    return row ? row->fields : NULL;
}

bool pq5_type_parse(const char *text, uint16_t *type)
{
    int initial = toupper((unsigned char)*text);
    for (const type_row *row = types; row < types + PQ5_COUNT_OF(types); row++) {
        if (row->name[0] == initial && strcasecmp(text, row->name) == 0) {
            *type = row->number;
            return true;
        }
    }
    uint32_t number = 0;
    bool parsed =
        strncasecmp(text, "TYPE", 4) == 0 && pq5_parse_decimal(text + 4, UINT16_MAX, &number);
    *type = (uint16_t)number;
    return parsed;
}

const char *pq5_type_text(uint16_t type, pq5_syntax syntax, char text[PQ5_TYPE_TEXT_SIZE])
{
    const type_row *row = find_row(type);
    if (row && row->syntax <= syntax)
        return row->name;
    snprintf(text, PQ5_TYPE_TEXT_SIZE, "TYPE%u", type);
    return text;
}
