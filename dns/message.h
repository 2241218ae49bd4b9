/* Finding one's way through an untrusted DNS message (RFC 1035 section 4.1) without copying it. */
#ifndef PQ5_DNS_MESSAGE_H
#define PQ5_DNS_MESSAGE_H

#include "crypto/bytes.h"

#define PQ5_MESSAGE_MAX_SIZE 65535
#define PQ5_HEADER_SIZE 12
#define PQ5_QDCOUNT_OFFSET 4
#define PQ5_TYPE_AND_CLASS_SIZE 4
#define PQ5_POINTER_MARK 0xc0
#define PQ5_RECORD_FIXED_SIZE 10 /* type, class, TTL and RDLENGTH */
#define PQ5_PLAIN_UDP_SIZE 512

#define PQ5_FLAG_QR 0x8000
#define PQ5_FLAG_AA 0x0400
#define PQ5_FLAG_TC 0x0200
#define PQ5_FLAG_RD 0x0100
#define PQ5_FLAG_CD 0x0010
#define PQ5_RCODE_MASK 0x000f

/* The message holds at least a header. */
static inline uint16_t pq5_message_flags(pq5_bytes message)
{
    return pq5_read_u16(message.data + 2);
}

/* Name, type and class. Empty unless the message has exactly one, well-formed. */
PQ5_MUST_USE pq5_bytes pq5_message_question(pq5_bytes message);

static inline pq5_bytes pq5_question_name(pq5_bytes question)
{
    return pq5_bytes_of(question.data, question.size - PQ5_TYPE_AND_CLASS_SIZE);
}

/* Whether the message is a response to this question, in any letter case. */
PQ5_MUST_USE bool pq5_message_answers(pq5_bytes message, pq5_bytes question);

typedef enum {
    PQ5_SECTION_ANSWER,
    PQ5_SECTION_AUTHORITY,
    PQ5_SECTION_ADDITIONAL,
} pq5_section;

/* Where the header counts the section's records. */
static inline size_t pq5_count_offset(pq5_section section)
{
    return PQ5_QDCOUNT_OFFSET + 2 + 2 * (size_t)section;
}

typedef struct {
    pq5_section section;
    uint16_t type, dns_class;
    uint32_t ttl;
    pq5_bytes rdata;
} pq5_record_view;

typedef struct {
    pq5_bytes message;
    size_t offset; /* just past the last record read */
    size_t index;
    bool malformed;
} pq5_record_cursor;

pq5_record_cursor pq5_records_of(pq5_bytes message);

/* False at the end, and where the message is malformed. */
PQ5_MUST_USE bool pq5_records_next(pq5_record_cursor *cursor, pq5_record_view *record);

/* Whether the message holds all the records that its header counts. */
PQ5_MUST_USE bool pq5_message_is_well_formed(pq5_bytes message);

#endif
