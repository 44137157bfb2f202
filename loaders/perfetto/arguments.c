#include "loaders/perfetto/arguments.h"

#include "loaders/common/track_hint.h"
#include "loaders/perfetto/sequences.h"

enum {
    MAX_NESTING = 16,
    MAX_VALUES = 1024,
    MAX_KEY = 256
};

struct flattener {
    struct decoder *decoder;
    struct buffer path;
    size_t depth, values;
    enum edge_flags edges;
};

typedef void add_value(struct flattener *flattener, struct bytes message);

static void extend_path(struct buffer *path, struct text key)
{
    buffer_repeat(path, '.', path->size && key.size);
    buffer_add(path, (struct text){key.data, MIN(key.size, MAX_KEY)});
}

/* Past MAX_VALUES, the builder has long been full. */
static void descend(struct flattener *flattener, add_value *add, ProtobufCBinaryData child,
                    size_t path_size)
{
    if (flattener->depth == MAX_NESTING) {
        report_note(flattener->decoder->sink, "too_deep",
                    "arguments that are nested over 16 deep are left out");
    } else if (flattener->values++ < MAX_VALUES) {
        flattener->depth++;
        add(flattener, bytes_of(child));
        flattener->depth--;
    }
    flattener->path.size = path_size;
}

static void add_elements(struct flattener *flattener, add_value *add,
                         const ProtobufCBinaryData *elements, size_t count)
{
    size_t path_size = flattener->path.size;
    for (size_t i = 0; i < MIN(count, MAX_VALUES); i++) {
        buffer_printf(&flattener->path, "[%zu]", i);
        descend(flattener, add, elements[i], path_size);
    }
}

static void report_malformed(struct decoder *decoder)
{
    packets_report(&decoder->packets, "bad_event", "an argument of a track event is malformed");
}

static void add_nested(struct flattener *flattener, struct bytes message)
{
    struct event_builder *builder = &flattener->decoder->builder;
    const Pb__NestedValue *value = UNPACK(flattener->decoder, NestedValue, nested_value, message);
    struct text name = buffer_text(&flattener->path);
    if (!value) {
        report_malformed(flattener->decoder);
        return;
    }
    if (value->has_signed_value)
        event_builder_integer(builder, name, value->signed_value);
    else if (value->has_real)
        event_builder_real(builder, name, value->real);
    else if (value->has_truth)
        event_builder_boolean(builder, name, value->truth);
    else if (value->has_text)
        event_builder_text(builder, name, text_of(value->text));
    for (size_t i = 0; i < MIN(value->n_keys, value->n_values); i++) {
        extend_path(&flattener->path, text_of(value->keys[i]));
        descend(flattener, add_nested, value->values[i], name.size);
    }
    add_elements(flattener, add_nested, value->elements, value->n_elements);
}

static void add_scalar(struct decoder *decoder, struct text name, const Pb__Annotation *value)
{
    struct event_builder *builder = &decoder->builder;
    if (value->has_signed_value)
        event_builder_integer(builder, name, value->signed_value);
    else if (value->has_unsigned_value)
        event_builder_unsigned(builder, name, value->unsigned_value);
    else if (value->has_real)
        event_builder_real(builder, name, value->real);
    else if (value->has_truth)
        event_builder_boolean(builder, name, value->truth);
    else if (value->has_pointer)
        event_builder_pointer(builder, name, value->pointer);
    else if (value->has_text || value->has_json)
        event_builder_text(builder, name, text_of(value->has_text ? value->text : value->json));
    else if (value->has_text_id)
        event_builder_text(builder, name,
                           interned_text(decoder, INTERNED_ANNOTATION_TEXT, value->text_id));
}

static void add_annotation(struct flattener *flattener, struct bytes message)
{
    struct decoder *decoder = flattener->decoder;
    const Pb__Annotation *value = UNPACK(decoder, Annotation, annotation, message);
    if (!value) {
        report_malformed(decoder);
        return;
    }
    extend_path(&flattener->path,
                value->has_name_id
                    ? interned_text(decoder, INTERNED_ANNOTATION_NAME, value->name_id)
                    : text_of(value->name));
    if (flattener->path.size == 0)
        buffer_add_string(&flattener->path, "unnamed");
    if (text_is(buffer_text(&flattener->path), EDGES_HINT)) {
        flattener->edges = edges_hint_parse(text_of(value->text));
        return;
    }
    size_t path_size = flattener->path.size;
    add_scalar(decoder, buffer_text(&flattener->path), value);
    if (value->has_nested)
        descend(flattener, add_nested, value->nested, path_size);
    for (size_t i = 0; i < value->n_entries; i++)
        descend(flattener, add_annotation, value->entries[i], path_size);
    add_elements(flattener, add_annotation, value->elements, value->n_elements);
}

static void add_location(struct flattener *flattener, struct text name,
                         const Pb__Location *location)
{
    struct buffer *text = &flattener->path;
    if (!location || (!location->file.len && !location->function.len))
        return;
    buffer_printf(text, "%.*s %.*s", TEXT_ARGS(text_of(location->function)),
                  TEXT_ARGS(text_of(location->file)));
    if (location->line)
        buffer_printf(text, ":%u", location->line);
    event_builder_text(&flattener->decoder->builder, name, text_trim(buffer_text(text)));
    text->size = 0;
}

static const Pb__Location *interned_location(struct decoder *decoder, uint64_t id)
{
    struct bytes entry = interned_entry(decoder, INTERNED_LOCATION, id);
    return entry.size ? UNPACK(decoder, Location, location, entry) : NULL;
}

enum edge_flags arguments_add(struct decoder *decoder, const Pb__TrackEvent *event)
{
    struct flattener flattener = {.decoder = decoder};
    for (size_t i = 0; i < event->n_annotations; i++)
        descend(&flattener, add_annotation, event->annotations[i], 0);
    if (event->log)
        event_builder_text(&decoder->builder, TEXT("message"),
                           interned_text(decoder, INTERNED_LOG_BODY, event->log->body_id));
    if (event->task)
        add_location(&flattener, TEXT("posted_from"),
                     interned_location(decoder, event->task->posted_from_id));
    uint64_t location_id = event->log ? event->log->location_id : event->location_id;
    add_location(&flattener, TEXT("source"),
                 location_id ? interned_location(decoder, location_id) : event->location);
    buffer_finish(&flattener.path);
    return flattener.edges;
}
