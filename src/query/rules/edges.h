/* The events and slices that a list of rules asks for, in the order of time. What both ends one
 * span and begins another comes as the end first. */
#pragma once

#include "query/rules/track_owners.h"

struct block_request {
    int64_t sectors;
    int64_t key_of_rest; /* of a request that goes on after these sectors */
    bool may_lack_issue;
};

struct edge {
    struct occurrence at;
    nanos time;
    uint32_t rule;
    enum side side;
    bool key_is_read, has_key;
    int64_t key;

    /* From edge_resolve(), so that whoever takes the edge seldom needs its payload: */
    bool has_owner, has_value;
    struct rule_track_owner owner;
    int64_t stranger;                /* as from track_owners_find() */
    uint64_t slice_name, track_name; /* from template_hash(); 0 if that was not read */
    union {
        double value; /* of a plot */
        nanos duration;
        struct block_request request;
    };
};

enum edge_pass {
    PASS_RULE_PROBE,
    PASS_WRITING,
    EDGE_PASSES /* which share the progress */
};

/* One event of one rule. */
struct edge_source {
    uint32_t rule;
    const struct rule_event *event;
    struct text needed[MAX_FIELD_SLOTS];
    struct field_binding binding;
};

struct edges {
    const struct track_rules *rules;
    struct field_reader fields;
    struct progress *progress;
    enum edge_pass pass;
    uint64_t given;
    ARRAY(struct edge_source) sources; /* by side, then rule; likewise `sought` */
    ARRAY(struct finder_target) sought;
    struct finder *finder; /* NULL if they come by the edge queue */
    struct edge_queue *edge_queue;
    struct track_owners owners;
    struct map ended_keys; /* of the rules that skip the others */
    bool has_all_ended_keys;
    struct edge latest; /* that was resolved here */
};

/* All are borrowed. With a queue they are taken from that, and the trace is not searched. */
void edges_init(struct edges *edges, const struct track_rules *rules, struct event_reader *reader,
                struct progress *progress, enum edge_pass pass, struct edge_queue *edge_queue);
void edges_finish(struct edges *edges);

/* Whether the file has the types of events that a rule for events alone needs. */
bool edges_may_occur(const struct track_rule *rule, struct event_reader *reader,
                     const struct trace_file *file);
/* Fails if the begins or the ends of the rule name nothing. `lacks_field` tells if they do name
 * events, which lack a field. */
bool edges_check(const struct edges *edges, size_t rule, bool *lacks_field, struct error *error);
/* Not with a queue. */
bool edges_next(struct edges *edges, struct edge *edge);
/* The same after edge_resolve(), or from the queue. It is valid until the next; NULL at the end. */
const struct edge *edges_next_resolved(struct edges *edges);

/* For reading more of the edge. It is valid until the next call here. */
struct field_reader *edge_fields(struct edges *edges, const struct edge *edge);
/* Both are for the edge that was last given. The key is what the stars match, or the rule's fields.
 * False if it has none. */
bool edge_read_key(struct edges *edges, struct edge *edge);
/* `rule` is the edge's, with its pairing settled. */
void edge_resolve(struct edges *edges, const struct track_rule *rule, struct edge *edge);

/* Its thread, with one more for each file, which stands for all events that have none. */
static inline uint32_t edge_actor(const struct trace *trace, const struct edge *edge)
{
    return edge->at.thread != NO_ID ? edge->at.thread
                                    : (uint32_t)trace->threads.count + edge->at.file->index;
}
