#include "loaders/loaders.h"

#include "base/memory.h"
#include "loaders/tracedat/tracedat.h"

static const struct loader *const loaders[] = {&tracedat_loader};

enum {
    QUOTED_BYTES = 12
};

const struct loader *loader_for(struct bytes head, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(loaders); i++)
        if (loaders[i]->probe(head))
            return loaders[i];
    if (head.size == 0) {
        error_set(error, "it is empty");
        return NULL;
    }
    struct buffer start = {0};
    for (size_t i = 0; i < MIN(head.size, QUOTED_BYTES); i++)
        buffer_printf(&start, head.data[i] >= ' ' && head.data[i] <= '~' ? "%c" : "\\x%02x",
                      head.data[i]);
    error_set(error,
              "not a trace that ttv can read: it starts with \"%s\", and a trace.dat starts with "
              "\"\\x17\\x08Dtracing\"",
              buffer_string(&start));
    buffer_finish(&start);
    return NULL;
}
