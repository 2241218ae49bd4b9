#include "transport/path/forecast.h"

#include "dns/message.h"
#include "dns/record_type.h"

#define RECORD_SIZE (2 + PQ5_RECORD_FIXED_SIZE) /* with a compressed owner */
#define OPT_SIZE (1 + PQ5_RECORD_FIXED_SIZE)
#define DNSKEY_FIELDS_SIZE 4
#define RRSIG_FIELDS_SIZE 19 /* with the shortest signer */

void pq5_forecast_add(pq5_forecast *forecast, uint8_t number, const pq5_scheme *scheme)
{
    uint8_t *byte = &forecast->counted[number / 8], bit = (uint8_t)(1U << number % 8);
    if (!scheme || *byte & bit)
        return;
    *byte |= bit;
    forecast->keys += RECORD_SIZE + DNSKEY_FIELDS_SIZE + scheme->key_size.min;
    forecast->signatures += RECORD_SIZE + RRSIG_FIELDS_SIZE + scheme->signature_size.min;
}

size_t pq5_forecast_size(const pq5_forecast *forecast, pq5_bytes question)
{
    uint16_t type = pq5_read_u16(question.data + pq5_question_name(question).size);
    size_t data = type == PQ5_TYPE_DNSKEY ? forecast->keys : RECORD_SIZE;
    return PQ5_HEADER_SIZE + question.size + data + forecast->signatures + OPT_SIZE;
}
