#include "query/trace/life_matching.h"

#include "base/map.h"
#include "base/terms.h"

enum {
    NEIGHBOURS = 64 /* lives of one id that are looked at, before and after the likely one */
};

/* Clocks that are only taken to agree may miss each other by this much. */
#define CLOCK_SLACK SECOND

static int compare_lives(const void *left, const void *right)
{
    const struct life *a = left, *b = right;
    return a->id != b->id                   ? COMPARE(a->id, b->id)
           : a->seen.start != b->seen.start ? COMPARE(a->seen.start, b->seen.start)
                                            : COMPARE(a->same, b->same);
}

static size_t first_after(const struct lives *known, const struct life *life)
{
    size_t low = 0, high = known->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_lives(&known->list.items[middle], life) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Negative if they overlap, by that much. */
static nanos distance(struct range a, struct range b)
{
    struct range shared = range_intersect(a, b);
    return nanos_sub(shared.start, shared.end);
}

static struct range span_of(const struct life *life)
{
    return (struct range){life->start, life->end == NO_TIME ? NANOS_MAX : life->end};
}

static bool has_edge(const struct life *life)
{
    return life->start != NO_TIME || life->end != NO_TIME;
}

/* Each must have been seen while the other could have been alive. */
static bool may_be_same(const struct life *a, const struct life *b, nanos slack)
{
    if (a->id != b->id || (a->pid != b->pid && a->pid != NO_NUMBER && b->pid != NO_NUMBER))
        return false;
    return MAX(distance(span_of(a), b->seen), distance(span_of(b), a->seen)) <=
           (has_edge(a) && has_edge(b) ? 0 : slack);
}

static uint32_t nearest_free(const struct lives *known, const struct life *life, nanos slack,
                             const struct map *taken)
{
    size_t likely = first_after(known, life);
    const struct life *best = NULL;
    for (size_t i = likely - MIN(likely, NEIGHBOURS);
         i < MIN(likely + NEIGHBOURS, known->list.count); i++) {
        const struct life *other = &known->list.items[i];
        if (may_be_same(other, life, slack) && map_get(taken, other->same) == NO_ID &&
            (!best || distance(other->seen, life->seen) < distance(best->seen, life->seen)))
            best = other;
    }
    return best ? best->same : NO_ID;
}

void lives_match(struct lives *known, struct lives *own)
{
    struct map taken = {0};
    array_each(life, &own->list)
        if (life->same != NO_ID)
            map_put(&taken, life->same, 0);
    array_sort(&known->list, compare_lives);
    for (nanos slack = 0; slack <= CLOCK_SLACK; slack += CLOCK_SLACK) {
        array_each(life, &own->list) {
            if (life->same == NO_ID && life->id != NO_NUMBER)
                life->same = nearest_free(known, life, slack, &taken);
            if (life->same != NO_ID)
                map_put(&taken, life->same, 0);
        }
    }
    map_finish(&taken);
}
