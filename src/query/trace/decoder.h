/* What it takes to read one file's payloads: its event types and the kernel's tables. Each is
 * parsed on first use and then serves every snapshot of the file, from any thread. */
#pragma once

#include "schema/print/print.h"
#include "store/payloads.h"

struct decoder *decoder_create(void);
void decoder_destroy(struct decoder *decoder);

/* Set once a payload is found to differ from what was indexed. Answers since then lack it. */
atomic_bool *decoder_source_changed(struct decoder *decoder);

/* NULL only if the index is damaged. */
const struct event_type *decoder_type(struct decoder *decoder, const struct store *store,
                                      type_id type);

/* A persistent buffer may hold the addresses of the boot before the one that saved the tables. */
enum boot {
    BOOT_PRESENT,
    BOOT_LAST,
    BOOTS
};

struct kernel_tables decoder_tables(struct decoder *decoder, struct payload_reader *payloads,
                                    enum boot boot);
