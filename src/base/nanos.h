/* Times and durations: signed 64-bit nanoseconds, or ticks where the trace's clock has no rate. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t nanos;

#define NANOS_MIN INT64_MIN
#define NANOS_MAX INT64_MAX
/* A time that is not known. */
#define NO_TIME NANOS_MIN

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

enum time_unit {
    UNIT_NANOS,
    UNIT_TICKS
};

/* `start` is inside, `end` is not. */
struct range {
    nanos start, end;
};

#define ALL_TIME ((struct range){NANOS_MIN, NANOS_MAX})

/* A trace can hold any 64-bit time, so arithmetic on times stops at the ends instead of wrapping.
 */
static inline nanos nanos_add(nanos a, nanos b)
{
    nanos sum;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? NANOS_MIN : NANOS_MAX) : sum;
}

static inline nanos nanos_sub(nanos a, nanos b)
{
    nanos difference;
    return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? NANOS_MAX : NANOS_MIN) : difference;
}

static inline nanos nanos_times(nanos a, int64_t factor)
{
    nanos product;
    return __builtin_mul_overflow(a, factor, &product)
               ? ((a < 0) == (factor < 0) ? NANOS_MAX : NANOS_MIN)
               : product;
}

static inline nanos range_length(struct range range)
{
    return range.end > range.start ? nanos_sub(range.end, range.start) : 0;
}

static inline bool range_is_all(struct range range)
{
    return range.start == NANOS_MIN && range.end == NANOS_MAX;
}

static inline bool range_holds(struct range range, nanos time)
{
    return time >= range.start && time < range.end;
}

static inline bool range_overlaps(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

static inline struct range range_intersect(struct range a, struct range b)
{
    return (struct range){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

static inline struct range range_hull(struct range a, struct range b)
{
    return (struct range){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}
