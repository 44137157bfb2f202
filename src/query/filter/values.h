/* Whether a trace has anything that one value of a term could match. */
#pragma once

#include "base/nearest.h"
#include "query/filter/matcher.h"

/* If not, the error says so and suggests what was meant. The term's negation is left aside. Where
 * finding out would take long, the answer is yes. */
bool trace_has_value(struct trace *trace, const struct term *term, const struct literal *value,
                     struct error *error);

/* For the files that define the keys. */

/* A filter that is one term with one value. It must not move. */
struct value_check {
    const struct trace *trace;
    struct literal value;
    struct term term;
    struct filter_node root;
    struct filter filter;
    struct matcher matcher;
    struct nearest nearest;
    struct error *error;
    bool gave_up; /* before it had looked at everything */
};

#define DECLARE_CHECKER(id, name, type, scope, evaluator, checker, ...) key_value_checker checker;
EACH_FILTER_KEY(DECLARE_CHECKER)
#undef DECLARE_CHECKER

/* A name that does not pass is remembered, since it may be the one that was meant. */
bool value_is_name(struct value_check *check, struct text name);
/* Whether one of the lane's first `limit` rows passes. */
bool value_is_in_lane(struct value_check *check, struct item_lane id, uint32_t limit);
bool value_looks_like_glob(const struct value_check *check);
/* Sets the error to the message, the value and the nearest name. Returns false. */
bool fail_as_missing(struct value_check *check, const char *message);
