#include "transport/path/size_history.h"

#define SHORTEST_STREAK 2
#define LONGEST_NEEDED_STREAK 16
#define WORTHWHILE_GUESSES 8 /* so many right guesses make up for a wrong one */
#define PERIOD_ANSWERS 32

#define LIST(array) (array), PQ5_COUNT_OF(array)

static bool contains(const uint32_t *ids, size_t count, uint32_t id)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == id)
            return true;
    }
    return false;
}

static void forget(uint32_t *ids, size_t count, uint32_t id)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == id)
            ids[i] = 0;
    }
}

static void move_to_front(uint32_t *ids, size_t count, uint32_t id)
{
    size_t at = 0;
    while (at < count - 1 && ids[at] != id)
        at++;
    memmove(ids + 1, ids, at * sizeof *ids);
    ids[0] = id;
}

/* The slot's index, or -1. */
static int find_type(const pq5_size_history *history, uint16_t type)
{
    for (int i = 0; i < (int)PQ5_COUNT_OF(history->types); i++) {
        if (history->types[i].needed_streak != 0 && history->types[i].type == type)
            return i;
    }
    return -1;
}

bool pq5_size_history_predicts_large(const pq5_size_history *history, pq5_question question)
{
    if (contains(LIST(history->small_questions), question.id))
        return false;
    if (contains(LIST(history->large_questions), question.id))
        return true;
    int slot = find_type(history, question.type);
    if (slot < 0)
        return history->any_type_size != 0;
    return history->types[slot].streak >= history->types[slot].needed_streak;
}

size_t pq5_size_history_peak(const pq5_size_history *history, pq5_question question)
{
    if (contains(LIST(history->small_questions), question.id))
        return 0;
    int slot = find_type(history, question.type);
    if (slot < 0)
        return history->any_type_size;
    const pq5_type_history *type = &history->types[slot];
    return type->peak > type->earlier_peak ? type->peak : type->earlier_peak;
}

static void note_size(pq5_type_history *type, size_t size)
{
    if (++type->period_answers > PERIOD_ANSWERS) {
        type->earlier_peak = type->peak;
        type->peak = 0;
        type->period_answers = 1;
    }
    if (size > type->peak)
        type->peak = (uint16_t)size;
}

static void end_streak(pq5_type_history *type)
{
    if (type->streak >= type->needed_streak + WORTHWHILE_GUESSES)
        type->needed_streak = SHORTEST_STREAK;
    else if (type->streak >= type->needed_streak && type->needed_streak < LONGEST_NEEDED_STREAK)
        type->needed_streak *= 2;
    type->streak = 0;
}

void pq5_size_history_add_small(pq5_size_history *history, pq5_question question)
{
    bool expected = contains(LIST(history->small_questions), question.id);
    move_to_front(LIST(history->small_questions), question.id);
    if (expected)
        return;
    forget(LIST(history->large_questions), question.id);
    history->any_type_size = 0;
    int slot = find_type(history, question.type);
    if (slot >= 0) {
        note_size(&history->types[slot], 0);
        end_streak(&history->types[slot]);
    }
}

static pq5_type_history *claim_type(pq5_size_history *history, uint16_t type)
{
    int slot = find_type(history, type);
    if (slot >= 0)
        return &history->types[slot];
    pq5_type_history *claimed = &history->types[history->next_type];
    history->next_type = (uint8_t)((history->next_type + 1U) % PQ5_COUNT_OF(history->types));
    *claimed = (pq5_type_history){.type = type, .needed_streak = SHORTEST_STREAK};
    return claimed;
}

static void add_large(pq5_size_history *history, pq5_question question,
                      const pq5_answer_shape *shape)
{
    forget(LIST(history->small_questions), question.id);
    move_to_front(LIST(history->large_questions), question.id);
    pq5_type_history *type = claim_type(history, question.type);
    note_size(type, shape->size);
    if (type->streak < UINT8_MAX)
        type->streak++;
    if (shape->signature_too_large) {
        history->any_type_size = (uint16_t)shape->size;
        if (type->streak < SHORTEST_STREAK)
            type->streak = SHORTEST_STREAK;
    }
}

void pq5_size_history_add(pq5_size_history *history, pq5_question question,
                          const pq5_answer_shape *shape, bool was_truncated)
{
    bool essentials_fit = shape->essential_size <= shape->limit;
    if (was_truncated && essentials_fit && shape->size > shape->limit)
        history->truncates_optional = true;
    /* TC on an answer that would have fitted is rate limiting, and says nothing about size. */
    if (history->truncates_optional ? shape->size <= shape->limit : essentials_fit)
        pq5_size_history_add_small(history, question);
    else
        add_large(history, question, shape);
}
