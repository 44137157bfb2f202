#include "loaders/ctf/traces.h"

#include "loaders/ctf/metadata/metadata_text.h"
#include "loaders/ctf/plan.h"

enum {
    MAX_METADATA_SIZE = 64 << 20
};

static enum ctf_tracer tracer_of(const struct ctf_trace *trace)
{
    struct text name = ctf_setting(trace, "tracer_name");
    return text_is(name, "lttng-modules") ? TRACER_LTTNG_KERNEL
           : text_is(name, "lttng-ust")   ? TRACER_LTTNG_UST
           : text_is(name, "perf")        ? TRACER_PERF
                                          : TRACER_OTHER;
}

static enum metadata_state read_trace(const struct source *source, const struct member *member,
                                      struct ctf_trace *trace, struct error *error)
{
    struct buffer text = {0};
    enum metadata_state state = METADATA_USELESS;
    if (member->size > MAX_METADATA_SIZE)
        error_set(error, "it has more than %d MiB", MAX_METADATA_SIZE >> 20);
    else if (member_read(source, member, 0, MAX_METADATA_SIZE, &text, error))
        state = ctf_read_metadata(trace, &text, error);
    buffer_finish(&text);
    if (state == METADATA_USELESS)
        return state;
    trace->tracer = tracer_of(trace);
    trace->header_plan =
        ctf_compile(trace, NULL, SCOPE_PACKET_HEADER, &trace->packet_header, 1, error);
    return trace->header_plan ? state : METADATA_USELESS;
}

struct ctf_trace *ctf_trace_acquire(struct ctf_folder *folder, struct ctf_trace_slot *slot)
{
    if (slot->users++)
        return slot->trace;
    struct error error;
    slot->trace = ctf_trace_create(slot->metadata->path, &folder->memory_used);
    enum metadata_state state = read_trace(&folder->source, slot->metadata, slot->trace, &error);
    if (state == METADATA_USELESS || (state == METADATA_DAMAGED && !slot->was_read))
        ctf_report(folder, "bad_metadata", slot->metadata->path, "%s", error.text);
    slot->was_read = true;
    if (state == METADATA_USELESS)
        ctf_trace_release(slot);
    return slot->trace;
}

void ctf_trace_release(struct ctf_trace_slot *slot)
{
    if (--slot->users)
        return;
    ctf_trace_destroy(slot->trace);
    slot->trace = NULL;
}
