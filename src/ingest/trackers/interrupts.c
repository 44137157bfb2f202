#include "ingest/trackers/interrupts.h"

#include <inttypes.h>

#include "ingest/trackers/gaps.h"
#include "ingest/trackers/stacks.h"
#include "ingest/trackers/tracks.h"

#define LTTNG_VECTOR "x86_irq_vectors_"

/* Each kind has interrupt numbers of its own. */
enum source_kind {
    SOURCE_DEVICE,
    SOURCE_VECTOR,
    SOURCE_IPI,
    SOURCE_SOFTIRQ
};

struct cpu_tracks {
    track_id irqs, softirqs; /* NO_ID before the first */
};

struct interrupts {
    ARRAY(struct cpu_tracks) cpus;
    struct map names; /* by source */
    struct buffer scratch;
};

enum {
    NUMBER,
    NAME
};

static uint64_t source_of(const struct event *event, enum source_kind kind)
{
    return (uint64_t)event_integer(event, NUMBER) << 2 | kind;
}

static void format_name(const struct event *event, enum source_kind kind, struct buffer *name)
{
    int64_t number = event_integer(event, NUMBER);
    if (kind == SOURCE_SOFTIRQ) {
        if (!print_label(event->type, event->fields[NUMBER], event->payload,
                         (struct kernel_tables){0}, name))
            buffer_printf(name, "softirq %" PRId64, number);
    } else if (kind == SOURCE_VECTOR) {
        const char *type = event->type->name; /* such as local_timer_entry */
        type += text_starts_with(text_from(type), LTTNG_VECTOR) ? strlen(LTTNG_VECTOR) : 0;
        const char *end = strrchr(type, '_');
        buffer_printf(name, "IRQ (%.*s)", end ? (int)(end - type) : 0, type);
    } else if (kind == SOURCE_IPI) {
        buffer_add_string(name, "IPI");
    } else if (event->fields[NAME]) {
        buffer_printf(name, "IRQ (%.*s)", TEXT_ARGS(event_string(event, NAME)));
    } else {
        buffer_printf(name, "IRQ %" PRId64, number);
    }
}

/* Devices can share a line, so a name in the event always counts. */
static string_id name_of(struct ingest *ingest, const struct event *event, enum source_kind kind)
{
    struct interrupts *interrupts = ingest->interrupts;
    string_id name =
        event->fields[NAME] ? NO_ID : map_get(&interrupts->names, source_of(event, kind));
    if (name == NO_ID) {
        interrupts->scratch.size = 0;
        format_name(event, kind, &interrupts->scratch);
        name = writer_string(ingest->writer, buffer_text(&interrupts->scratch));
        map_put(&interrupts->names, source_of(event, kind), name);
    }
    return name;
}

static track_id track_for(struct ingest *ingest, const struct event *event, enum source_kind kind)
{
    struct interrupts *interrupts = ingest->interrupts;
    while (interrupts->cpus.count <= event->cpu)
        array_push(&interrupts->cpus, (struct cpu_tracks){NO_ID, NO_ID});
    struct cpu_tracks *tracks = &interrupts->cpus.items[event->cpu];
    if (kind == SOURCE_SOFTIRQ && tracks->softirqs == NO_ID)
        tracks->softirqs =
            tracks_of_cpu(ingest, event->cpu, TRACK_SOFTIRQ, track_types[TRACK_SOFTIRQ].title);
    if (kind != SOURCE_SOFTIRQ && tracks->irqs == NO_ID)
        tracks->irqs = tracks_of_cpu(ingest, event->cpu, TRACK_IRQ, track_types[TRACK_IRQ].title);
    return kind == SOURCE_SOFTIRQ ? tracks->softirqs : tracks->irqs;
}

static struct cpu_tracks tracks_of(const struct ingest *ingest, cpu_id cpu)
{
    return cpu < ingest->interrupts->cpus.count ? ingest->interrupts->cpus.items[cpu]
                                                : (struct cpu_tracks){NO_ID, NO_ID};
}

uint16_t interrupts_open_since(const struct ingest *ingest, cpu_id cpu, nanos since)
{
    const struct open_slice *irq = stacks_top(ingest, tracks_of(ingest, cpu).irqs);
    const struct open_slice *softirq = stacks_top(ingest, tracks_of(ingest, cpu).softirqs);
    return (irq && irq->start >= since ? FLAG_HARDIRQ : 0) |
           (softirq && softirq->start >= since ? FLAG_SOFTIRQ : 0);
}

/* Handlers nest, as when one interrupt controller hangs off another. Softirqs do not. */
static enum event_use enter(struct ingest *ingest, const struct event *event, enum source_kind kind)
{
    string_id name = name_of(ingest, event, kind);
    (kind == SOURCE_SOFTIRQ ? stacks_begin_alone : stacks_begin_unique)(
        ingest, track_for(ingest, event, kind), event, name, source_of(event, kind));
    return EVENT_USED;
}

static enum event_use leave(struct ingest *ingest, const struct event *event, enum source_kind kind)
{
    track_id track = track_for(ingest, event, kind);
    if (!stacks_end(ingest, track, source_of(event, kind))) {
        nanos known_since = MAX(ingest->catalog->cpus.items[event->cpu].first,
                                gaps_cpu_known_since(ingest, event->cpu, event->buffer));
        stacks_end_unseen(ingest, track, event, name_of(ingest, event, kind), known_since);
    }
    return EVENT_USED;
}

#define HANDLER(name, step, kind)                                                \
    static enum event_use name(struct ingest *ingest, const struct event *event) \
    {                                                                            \
        return step(ingest, event, kind);                                        \
    }

HANDLER(on_device_entry, enter, SOURCE_DEVICE)
HANDLER(on_device_exit, leave, SOURCE_DEVICE)
HANDLER(on_vector_entry, enter, SOURCE_VECTOR)
HANDLER(on_vector_exit, leave, SOURCE_VECTOR)
HANDLER(on_ipi_entry, enter, SOURCE_IPI)
HANDLER(on_ipi_exit, leave, SOURCE_IPI)
HANDLER(on_softirq_entry, enter, SOURCE_SOFTIRQ)
HANDLER(on_softirq_exit, leave, SOURCE_SOFTIRQ)

static void lose_cpu(struct ingest *ingest, cpu_id cpu, uint8_t buffer, nanos since)
{
    stacks_cut(ingest, tracks_of(ingest, cpu).irqs, buffer, since);
    stacks_cut(ingest, tracks_of(ingest, cpu).softirqs, buffer, since);
}

static void init(struct ingest *ingest)
{
    ingest->interrupts = NEW(struct interrupts);
}

static void finish(struct ingest *ingest)
{
    array_finish(&ingest->interrupts->cpus);
    map_finish(&ingest->interrupts->names);
    buffer_finish(&ingest->interrupts->scratch);
    free(ingest->interrupts);
}

static const struct rule rules[] = {
    {"*:irq_handler_entry", on_device_entry, EVENT_ROLE_BEGIN, NEEDS_CPU, 1, {"irq", "name"}},
    {"*:irq_handler_exit", on_device_exit, EVENT_ROLE_END, NEEDS_CPU, 1, {"irq"}},
    {"irq_vectors:*_entry", on_vector_entry, EVENT_ROLE_BEGIN, NEEDS_CPU, 1, {"vector"}},
    {"irq_vectors:*_exit", on_vector_exit, EVENT_ROLE_END, NEEDS_CPU, 1, {"vector"}},
    {"*:x86_irq_vectors_*_entry", on_vector_entry, EVENT_ROLE_BEGIN, NEEDS_CPU, 1, {"vector"}},
    {"*:x86_irq_vectors_*_exit", on_vector_exit, EVENT_ROLE_END, NEEDS_CPU, 1, {"vector"}},
    {"ipi:ipi_entry", on_ipi_entry, EVENT_ROLE_BEGIN, NEEDS_CPU, 0, {"reason"}},
    {"ipi:ipi_exit", on_ipi_exit, EVENT_ROLE_END, NEEDS_CPU, 0, {"reason"}},
    {0},
};

static const struct rule softirq_rules[] = {
    {"*[:_]softirq_entry", on_softirq_entry, EVENT_ROLE_BEGIN, NEEDS_CPU, 1, {"vec"}},
    {"*[:_]softirq_exit", on_softirq_exit, EVENT_ROLE_END, NEEDS_CPU, 1, {"vec"}},
    {0},
};

const struct tracker interrupts_tracker = {
    .rules = rules, .track = TRACK_IRQ, .init = init, .finish = finish, .lose_cpu = lose_cpu};
const struct tracker softirqs_tracker = {.rules = softirq_rules, .track = TRACK_SOFTIRQ};
