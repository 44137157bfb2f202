#include "ingest/pipeline/live_window.h"

nanos live_window_advance(struct live_window *window, nanos wall, nanos newest)
{
    array_push(&window->arrivals, (struct arrival){wall, newest});
    size_t due = 0, kept = 0;
    while (due < window->arrivals.count && wall - window->arrivals.items[due].wall >= window->wait)
        due++;
    nanos until = due ? window->arrivals.items[due - 1].newest : NO_TIME;
    while (due < window->arrivals.count)
        window->arrivals.items[kept++] = window->arrivals.items[due++];
    window->arrivals.count = kept;
    return until;
}
