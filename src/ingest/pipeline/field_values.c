#include "ingest/pipeline/field_values.h"

enum {
    LOOK_AHEAD = 1024 /* bytes that are asked for early: another core has had them */
};

static NEVER_INLINE void read_integers_slowly(const struct bound_type *bound, struct bytes payload,
                                              struct field_values *values)
{
    for (size_t i = 0; i < MAX_RULE_FIELDS; i++)
        values->of[i].integer = field_integer_or(bound->fields[i], payload, NO_NUMBER);
}

static ALWAYS_INLINE void read_integers(const struct bound_type *bound, struct bytes payload,
                                        struct field_values *values)
{
    static const struct field_values none = {{{NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER},
                                              {NO_NUMBER}}};
    *values = none;
    const struct bound_shortcut *end = bound->shortcuts + bound->shortcut_count;
    for (const struct bound_shortcut *each = bound->shortcuts; each < end; each++)
        values->of[each->field].integer = field_take_shortcut(&each->shortcut, payload);
}

static NEVER_INLINE INLINES_CALLEES void
hash_comms(const struct bound_type *bound, struct bytes payload, struct field_values *values)
{
    for (unsigned left = bound->comms; left; left &= left - 1) {
        struct bytes comm;
        int field = __builtin_ctz(left);
        bool has_comm = field_read_bytes(bound->fields[field], payload, &comm) && comm.size;
        values->of[field].comm_hash = has_comm ? text_hash(bytes_as_text(comm)) | 1 : 0;
    }
}

void field_values_read(const struct bound_type *types, const struct record *records, size_t count,
                       struct field_values *values)
{
    for (const struct record *record = records; record < records + count; record++, values++) {
        prefetch_ahead(record, LOOK_AHEAD);
        prefetch_ahead(record->data.data, LOOK_AHEAD);
        prefetch_ahead_for_writing(values, LOOK_AHEAD);
        if (record->kind != RECORD_EVENT || !types[record->event.type].rule)
            continue;
        const struct bound_type *bound = &types[record->event.type];
        if (record->data.size < bound->shortcuts_size)
            read_integers_slowly(bound, record->data, values);
        else
            read_integers(bound, record->data, values);
        if (bound->comms)
            hash_comms(bound, record->data, values);
    }
}
