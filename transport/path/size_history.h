/* Guesses, from one server's recent answers for one zone, whether the next will fit a datagram.
 *
 * Nothing in a question tells a name that exists from one that does not, and often only the denial
 * is large. So the guess follows streaks, and asks for longer ones where they have misled it. */
#ifndef PQ5_TRANSPORT_PATH_SIZE_HISTORY_H
#define PQ5_TRANSPORT_PATH_SIZE_HISTORY_H

#include "transport/path/answer_shape.h"

typedef struct {
    uint16_t type;
    uint32_t id; /* a hash of name and type, never 0 */
} pq5_question;

typedef struct {
    uint16_t type;
    uint16_t peak, earlier_peak; /* the largest answers of this period and the one before */
    uint8_t period_answers;
    uint8_t streak, needed_streak; /* of large answers; 0 needed marks a free slot */
} pq5_type_history;

/* All zeros is empty. */
typedef struct {
    pq5_type_history types[8];
    uint32_t small_questions[16], large_questions[8]; /* newest first */
    uint16_t any_type_size;  /* of the last answer, if no signed answer can fit */
    uint8_t next_type;       /* the slot to take next */
    bool truncates_optional; /* the server sets TC rather than leave optional records out */
} pq5_size_history;

bool pq5_size_history_predicts_large(const pq5_size_history *history, pq5_question question);

/* The size to be ready for, or 0 if recent answers have all fitted. */
size_t pq5_size_history_peak(const pq5_size_history *history, pq5_question question);

/* The answer came in one datagram. */
void pq5_size_history_add_small(pq5_size_history *history, pq5_question question);

/* The answer came some other way, with or without an attempt over UDP that was truncated. */
void pq5_size_history_add(pq5_size_history *history, pq5_question question,
                          const pq5_answer_shape *shape, bool was_truncated);

#endif
