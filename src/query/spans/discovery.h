/* What the types of a trace's events tell about rules: which there are, and which fields could
 * pair them. */
#pragma once

#include "query/events.h"
#include "query/spans/rule.h"

/* Adds a rule for each X_begin and X_end, or the like, that no tracker and no given rule uses.
 * They borrow from the trace. */
void discover_rules(struct span_rules *rules, const struct trace *trace);

/* Whether a rule that is found could take its events. */
bool type_may_pair(const struct trace_file *file, const struct type_entry *type);

/* Counts the integer fields that all events of a rule have. If there is just one, the rule keeps
 * it. Unless `names` is NULL, they are appended to it. */
void discover_shared_fields(struct span_rule *rule, struct event_reader *reader,
                            struct buffer *names);
