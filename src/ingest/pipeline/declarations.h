/* What a loader declares beside its records, such as strings and types. Declarations travel in the
 * batch that is being filled and are applied before its records, so reading never waits for them,
 * and the result does not depend on timing. */
#pragma once

#include "base/arena.h"
#include "ingest/tracker.h"

enum declaration_kind {
    DECLARES_STRING,
    DECLARES_TYPE,
    DECLARES_TRACK,
    DECLARES_PROBLEM,
    DECLARES_NAME
};

struct declaration {
    enum declaration_kind kind;
    union {
        struct text string;
        type_id type; /* that has been bound already */
        struct track_declaration track;
        struct problem_report problem;
        struct {
            int64_t tid;
            struct text text;
        } name;
    };
};

/* A zeroed one is empty. */
struct declarations {
    ARRAY(struct declaration) list;
    struct arena texts;
    size_t size; /* of both, in bytes */
};

/* Copies its texts. */
void declarations_add(struct declarations *declarations, struct declaration declaration);
/* Applies them in order, and frees them. */
void declarations_apply(struct declarations *declarations, struct ingest *ingest);

/* The index's id for a string of the loader's. */
static inline string_id declared_string_id(const struct ingest *ingest, declared_string string)
{
    return string ? ingest->declared_strings.items[string - 1] : 0;
}
