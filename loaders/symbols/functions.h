/* The functions of one file, by address. A zeroed table is empty. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"

struct function {
    uint64_t start;
    uint32_t size;
    uint32_t name_at; /* in `names`, where it ends in a NUL */
    uint32_t rank;    /* of those that start together, the highest stays */
    bool is_guess;    /* its size is only an upper bound */
    bool is_readable; /* its name has been demangled */
};

struct functions {
    ARRAY(struct function) list;
    struct buffer names;
};

/* Once all are in the list. */
void functions_sort(struct functions *functions);
/* The name is valid until the next call. */
bool functions_find(struct functions *functions, uint64_t address, struct text *name);
/* From a JIT compiler's perf-PID.map: lines of "START SIZE name". Where they overlap, the later
 * line holds. */
void functions_read_jit_map(struct functions *functions, struct text map);
size_t functions_memory(const struct functions *functions);
void functions_finish(struct functions *functions);
