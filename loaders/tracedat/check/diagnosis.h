/* Puts into words how a page differs from what its writer meant. */
#pragma once

#include "loaders/common/inspector.h"
#include "loaders/tracedat/check/reading.h"

/* The words for one slip. A blank phrase says nothing. */
struct wording {
    const char *kind; /* NULL if there is no slip */
    size_t at;        /* in the page */
    struct phrase found, expected, mistake;
};

struct wording word_page_header(const struct reading *repaired);
struct wording word_commit(const struct reading *repaired);
struct wording word_framing(const struct reading *repaired, const struct page_record *record);
struct wording word_payload(const struct reading *repaired, const struct page_record *record,
                            struct formats *formats);
