#include "ingest/pipeline/duplicates.h"

/* A copy is written straight after its original, but a virtual CPU can stall in between. */
#define LONGEST_DELAY (100 * MILLISECOND)

struct original {
    uint64_t content;
    nanos ts;
    struct tag_set buffers; /* that have it; none has it twice */
};

struct duplicates {
    struct map slots; /* by type and CPU */
    ARRAY(struct original) originals;
};

/* Field by field, because the padding between them holds whatever the page did. */
static uint64_t hash_content(const struct event *event)
{
    uint64_t hash = event->thread;
    for (const struct field *field = event->type->fields;
         field < event->type->fields + event->type->field_count; field++) {
        struct bytes value = text_as_bytes(field_string(field, event->payload));
        if (field->kind != FIELD_STRING)
            field_read_bytes(field, event->payload, &value);
        if (!field->is_common)
            hash = map_key(hash, text_hash(bytes_as_text(value)));
    }
    return hash;
}

bool duplicates_is_copy(struct ingest *ingest, const struct event *event)
{
    struct duplicates *duplicates = ingest->duplicates;
    struct original current = {.content = hash_content(event), .ts = event->ts};
    tag_set_add(&current.buffers, event->buffer);
    uint64_t key = (uint64_t)event->type_id << 32 | event->cpu;
    uint32_t slot = map_get(&duplicates->slots, key);
    if (slot == NO_ID) {
        map_put(&duplicates->slots, key, (uint32_t)duplicates->originals.count);
        array_push(&duplicates->originals, current);
        return false;
    }
    struct original *last = &duplicates->originals.items[slot];
    bool is_copy = last->content == current.content &&
                   !tag_sets_meet(last->buffers, current.buffers) &&
                   nanos_sub(current.ts, last->ts) < LONGEST_DELAY;
    if (is_copy)
        tag_set_add(&last->buffers, event->buffer);
    else
        *last = current;
    return is_copy;
}

static void init(struct ingest *ingest)
{
    ingest->duplicates = NEW(struct duplicates);
}

static void finish(struct ingest *ingest)
{
    map_finish(&ingest->duplicates->slots);
    array_finish(&ingest->duplicates->originals);
    free(ingest->duplicates);
}

const struct tracker duplicates_tracker = {.init = init, .finish = finish};
