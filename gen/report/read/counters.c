/* A counter makes a row of each call, and so hides which range is the largest. Other numbers say
 * what a range is, as in "layer 2" and "gemm 128", and must stay. The words tell nothing, so the
 * calls decide.
 *
 * Labels that are equal but for their numbers have one shape. A shape can have counters only if a
 * thread hardly ever opens one of its labels twice. One of its numbers is then a counter if it
 * takes many values, hardly ever returns to one that its thread has left, and moves in small steps,
 * as sizes do not. It may stand still or run backwards, as the sequence number of a backward pass
 * does.
 *
 * A shape with too few calls to tell goes by the others: its number is a counter if one is that
 * stands after the same word there. */
#include "report/read/counters.h"

#include "base/text.h"
#include "record/shapes.h"

#include <inttypes.h>
#include <math.h>

enum { MANY_VALUES = 10, HARDLY_EVER = 10 /* once in so many times */ };
#define LEAP 1.5 /* a step by this factor is no small one */

struct label_number {
    const char *word; /* that stands before it, up to the number: "op_id = " */
    double values[MANY_VALUES];
    size_t value_count;
    uint64_t changes, returns, leaps;
    bool is_counter;
};

struct label_shape {
    const char *first_label;
    LIST(struct label_number) numbers;
    uint64_t calls, repeats;
};

struct counted_label {
    struct label_shape *shape; /* null if it has no number, or has shown values */
    uint64_t first_thread;
    bool has_calls;
};

static const char *word_before(const char *from, const char *number)
{
    const char *word = number;
    while (word > from && !is_name_byte(word[-1]))
        word--;
    const char *end = word;
    while (word > from && is_name_byte(word[-1]))
        word--;
    return word < end ? copy_bytes(word, (size_t)(number - word)) : NULL;
}

/* Puts `mark` for all numbers, or for the counters of a shape. The text lasts until the next call.
 */
static const char *marked(const char *label, const struct label_shape *shape, char mark)
{
    static buffer text;
    text.count = 0;
    size_t place = 0;
    for (const char *at = label, *end; *at; at = end) {
        const char *number = shape_next_number(label, at, &end);
        bool is_marked = number < end && (!shape || shape->numbers.items[place++].is_counter);
        append_bytes(&text, at, (size_t)((is_marked ? number : end) - at));
        if (is_marked)
            append_bytes(&text, &mark, 1);
    }
    push(&text, '\0');
    return text.items;
}

static struct label_shape *shape_for(struct label_counters *counters, const char *label)
{
    const char *key = marked(label, NULL, '\1');
    if (equal(key, label) || shape_values_at(label) || strchr(label, '\1'))
        return NULL;
    struct label_shape *shape = map_value(&counters->shapes, intern(key), struct label_shape);
    if (shape->first_label)
        return shape;
    push(&counters->all, shape)->first_label = label;
    for (const char *at = label, *end, *number; *(number = shape_next_number(label, at, &end));
         at = end)
        push(&shape->numbers, {.word = word_before(at, number)});
    return shape;
}

static void add_value(struct label_number *number, double value)
{
    for (size_t i = 0; i < number->value_count; i++)
        if (number->values[i] == value)
            return;
    if (number->value_count < MANY_VALUES)
        number->values[number->value_count++] = value;
}

static bool is_first_time(void **slot)
{
    bool is_first = !*slot;
    *slot = slot;
    return is_first;
}

static void count_number(struct label_counters *counters, struct label_number *number,
                         uint64_t thread, double value)
{
    void **slot = map_slot_by_numbers(&counters->latest, "%p %" PRIx64, (void *)number, thread);
    bool has_latest = *slot;
    double *latest = *slot = *slot ? *slot : NEW(double);
    if (has_latest && *latest == value)
        return;
    bool is_new = is_first_time(
        map_slot_by_numbers(&counters->seen, "%p %" PRIx64 " %a", (void *)number, thread, value));
    add_value(number, value);
    if (has_latest) {
        number->changes++;
        number->returns += !is_new;
        number->leaps += fabs(value) >= LEAP * fabs(*latest) || fabs(*latest) >= LEAP * fabs(value);
    }
    *latest = value;
}

/* Most labels have one thread, which takes no search. */
static bool is_new_to(struct label_counters *counters, struct counted_label *label, uint64_t thread)
{
    if (!label->has_calls) {
        label->has_calls = true;
        label->first_thread = thread;
        return true;
    }
    return thread != label->first_thread &&
           is_first_time(
               map_slot_by_numbers(&counters->seen, "%p %" PRIx64, (void *)label, thread));
}

void count_label(struct label_counters *counters, const char *text, uint64_t thread, uint64_t calls)
{
    if (counters->example)
        return;
    struct counted_label *label = map_get(&counters->labels, text);
    if (!label) {
        text = intern(text);
        label = map_value(&counters->labels, text, struct counted_label);
        label->shape = shape_for(counters, text);
    }
    if (!label->shape || !calls)
        return;
    bool is_new = is_new_to(counters, label, thread);
    label->shape->calls += calls;
    label->shape->repeats += calls - is_new;
    if (!is_new)
        return;
    const char *at = text;
    each (number, label->shape->numbers)
        count_number(counters, number, thread, strtod(shape_next_number(text, at, &at), NULL));
}

static bool may_count(const struct label_shape *shape, const struct label_number *number)
{
    return shape->repeats * HARDLY_EVER <= shape->calls &&
           number->returns * HARDLY_EVER <= number->changes;
}

static bool is_seen_to_count(const struct label_shape *shape, const struct label_number *number)
{
    return may_count(shape, number) && number->value_count == MANY_VALUES &&
           number->changes >= MANY_VALUES - 1 && 2 * number->leaps < number->changes;
}

void find_counters(struct label_counters *counters)
{
    struct map words = {0};
    each (shape, counters->all)
        each (number, (*shape)->numbers)
            if (is_seen_to_count(*shape, number) && number->word)
                map_add(&words, number->word);
    const struct label_shape *largest = NULL;
    each (shape, counters->all)
        each (number, (*shape)->numbers) {
            number->is_counter =
                is_seen_to_count(*shape, number) ||
                (may_count(*shape, number) && number->word && map_get(&words, number->word));
            if (number->is_counter && (!largest || (*shape)->calls > largest->calls))
                largest = *shape;
        }
    counters->example = largest ? without_counters(counters, largest->first_label) : NULL;
}

/* A running program may have made the label since the calls were counted. */
const char *without_counters(const struct label_counters *counters, const char *label)
{
    const struct counted_label *known = map_get(&counters->labels, label);
    return known && known->shape ? intern(marked(label, known->shape, '#')) : label;
}
