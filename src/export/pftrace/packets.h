/* The packets of a Perfetto trace, written one at a time. */
#pragma once

#include "export/pftrace/numbers.h"
#include "export/pftrace/proto.h"
#include "export/trace/manifest.h"
#include "query/value.h"

/* Each has its own interned strings. */
enum output_sequence {
    SEQUENCE_TRACKS = 1,
    SEQUENCE_KERNEL,
    SEQUENCE_SAMPLES /* the first of them */
};

struct packet_writer {
    struct replay replay;
    struct manifest manifest;
    struct manifest_sink manifest_sink;
    struct buffer out; /* the packet that is open */
    struct proto_nest nest;
    struct buffer scratch;
};

/* `ts` may be NO_TIME. Returns `out`, for the packet's content. */
struct buffer *packet_open(struct packet_writer *packets, enum output_sequence sequence, nanos ts);
void packet_close(struct packet_writer *packets);

/* One entry of an InternedData. */
void add_interned_text(struct buffer *out, proto_field table, uint32_t id, struct text text);

/* The numbers that a message has for a name and for a value of each kind. Without one for reals,
 * they are written as text. */
struct named_value_fields {
    proto_field message, name, as_signed, as_unsigned, as_real, as_text;
};

/* Appends such a message, unless the value is NULL. */
void add_named_value(struct buffer *out, const struct named_value_fields *numbers, const char *name,
                     struct value value, bool is_signed);
/* The same for each of the event's fields that is shown. */
void packets_add_fields(struct packet_writer *packets, const struct event_type *type,
                        struct bytes payload, const struct named_value_fields *numbers,
                        struct buffer *out);
