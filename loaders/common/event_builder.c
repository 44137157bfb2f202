#include "loaders/common/event_builder.h"

#include "loaders/common/payload.h"
#include "loaders/common/short_text.h"
#include "schema/made_type.h"
#include "schema/print/print.h"

enum {
    MAX_NAMED_TYPES = 1 << 14,
    MAX_TYPES = 2 * MAX_NAMED_TYPES,
};

enum field_style {
    STYLE_PLAIN,
    STYLE_POINTER,
    STYLE_LABELLED, /* the shape goes on with a struct shape_labels */
    STYLE_FLAGS,    /* the same */
};

/* A shape has the name of each field, and then this. Neither struct has padding, since shapes are
 * hashed. */
struct shape_entry {
    char end_of_name;
    uint8_t kind, style;
};

struct shape_labels {
    const struct field_label *items;
    size_t count;
};

static uint32_t slot_size(const struct built_field *built)
{
    return built->kind == FIELD_STRING ? sizeof(uint32_t) : sizeof built->bits;
}

/* NULL if the event has no room for it. */
static ALWAYS_INLINE struct built_field *add_field(struct event_builder *builder, struct text name,
                                                   enum field_kind kind, enum field_style style,
                                                   int64_t bits)
{
    if (builder->fields.count >= MAX_BUILT_FIELDS ||
        builder->texts.size > 2 * (size_t)MAX_MADE_PAYLOAD) {
        builder->cut = true;
        return NULL;
    }
    name.size = MIN(name.size, MAX_BUILT_NAME);
    struct built_field *built = &builder->fields.items[builder->fields.count++];
    *built = (struct built_field){bits, (uint32_t)builder->shape.size, (uint16_t)name.size,
                                  (uint8_t)kind, false};
    builder->slots_size += slot_size(built);
    struct shape_entry entry = {'\0', (uint8_t)kind, (uint8_t)style};
    char *end = buffer_reserve(&builder->shape, name.size + sizeof entry);
    builder->shape.size += name.size + sizeof entry;
    memcpy(copy_short(end, name), &entry, sizeof entry);
    return built;
}

void event_builder_integer(struct event_builder *builder, struct text name, int64_t value)
{
    add_field(builder, name, FIELD_SIGNED, STYLE_PLAIN, value);
}

void event_builder_unsigned(struct event_builder *builder, struct text name, uint64_t value)
{
    add_field(builder, name, FIELD_UNSIGNED, STYLE_PLAIN, (int64_t)value);
}

void event_builder_pointer(struct event_builder *builder, struct text name, uint64_t value)
{
    add_field(builder, name, FIELD_UNSIGNED, STYLE_POINTER, (int64_t)value);
}

void event_builder_real(struct event_builder *builder, struct text name, double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    add_field(builder, name, FIELD_REAL, STYLE_PLAIN, bits);
}

void event_builder_labelled(struct event_builder *builder, struct text name, int64_t value,
                            const struct field_labels *labels)
{
    struct shape_labels kept = {labels->items, labels->count};
    if (add_field(builder, name, FIELD_SIGNED, labels->are_flags ? STYLE_FLAGS : STYLE_LABELLED,
                  value))
        buffer_add(&builder->shape, (struct text){(const char *)&kept, sizeof kept});
}

void event_builder_boolean(struct event_builder *builder, struct text name, bool value)
{
    static const struct field_label words[] = {{0, 0, "false"}, {1, 1, "true"}};
    event_builder_labelled(builder, name, value,
                           &(struct field_labels){words, COUNT_OF(words), false});
}

void event_builder_text(struct event_builder *builder, struct text name, struct text value)
{
    struct built_field *built =
        add_field(builder, name, FIELD_STRING, STYLE_PLAIN, (int64_t)builder->texts.size);
    if (built) {
        built->size = (uint16_t)MIN(value.size, MAX_MADE_PAYLOAD);
        buffer_add_short(&builder->texts, (struct text){value.data, built->size});
    }
}

void event_builder_hide_last(struct event_builder *builder)
{
    if (builder->fields.count && !builder->cut) {
        array_last(&builder->fields)->is_common = true;
        buffer_add_char(&builder->shape, 'h');
    }
}

static struct text text_of(const struct event_builder *builder, const struct built_field *built)
{
    return (struct text){text_skip(buffer_text(&builder->texts), (size_t)built->bits).data,
                         built->size};
}

bool event_builder_number(const struct event_builder *builder, size_t index, struct text *name,
                          double *value)
{
    const struct built_field *built = &builder->fields.items[index];
    *name = text_from(builder->shape.data + built->name_at);
    if (built->kind == FIELD_REAL)
        memcpy(value, &built->bits, sizeof *value);
    else
        *value = built->kind == FIELD_SIGNED ? (double)built->bits : (double)(uint64_t)built->bits;
    return built->kind != FIELD_STRING || text_to_real(text_of(builder, built), value);
}

/* Each slot is written with 8 bytes, of which the next slot takes over what a string leaves. The
 * strings lie end to end already. */
static void write_payload(struct event_builder *builder)
{
    const uint32_t start = builder->slots_size;
    struct text texts = buffer_text(&builder->texts);
    builder->cut |= texts.size > MAX_MADE_PAYLOAD - start;
    texts.size = MIN(texts.size, MAX_MADE_PAYLOAD - start);
    builder->payload.size = 0;
    char *slot = buffer_reserve(&builder->payload, start + texts.size + sizeof(uint64_t));
    builder->payload.size = start + texts.size;
    const struct built_field *end = builder->fields.items + builder->fields.count;
    for (const struct built_field *built = builder->fields.items; built < end; built++) {
        uint64_t bits = (uint64_t)built->bits;
        if (built->kind == FIELD_STRING)
            bits = payload_location(start + (size_t)built->bits, built->size);
        bits = htole64(bits);
        memcpy(slot, &bits, sizeof bits);
        slot += slot_size(built);
    }
    copy_short(slot, texts);
}

static struct field describe_field(const struct event_builder *builder,
                                   const struct built_field *built)
{
    struct field field = {.name = builder->shape.data + built->name_at,
                          .kind = built->kind,
                          .size = sizeof built->bits,
                          .is_common = built->is_common};
    if (built->kind == FIELD_STRING)
        return field;
    struct shape_entry entry;
    struct shape_labels labels = {0};
    memcpy(&entry, field.name + built->size, sizeof entry);
    if (entry.style >= STYLE_LABELLED)
        memcpy(&labels, field.name + built->size + sizeof entry, sizeof labels);
    field.is_pointer = entry.style == STYLE_POINTER;
    field.labels = (struct field_labels){labels.items, labels.count, entry.style == STYLE_FLAGS};
    return field;
}

static NEVER_INLINE struct event_type *make_type(const struct event_builder *builder,
                                                 struct type_recipe recipe)
{
    struct field *fields = NEW_ARRAY(struct field, builder->fields.count);
    uint32_t end = 0;
    for (size_t i = 0; i < builder->fields.count; i++) {
        fields[i] = describe_field(builder, &builder->fields.items[i]);
        payload_place(&fields[i], &end);
    }
    recipe.fields = fields;
    recipe.field_count = builder->fields.count;
    struct event_type *type = event_type_make(&recipe);
    free(fields);
    return type;
}

/* NO_ID if it is new, and there are `limit` types already. */
static INLINES_CALLEES type_id find_type(struct event_builder *builder, struct type_recipe recipe,
                                         size_t limit)
{
    uint64_t key = map_key(text_hash(buffer_text(&builder->shape)) + (uintptr_t)recipe.print_format,
                           text_hash(recipe.name) + 3 * text_hash(recipe.system));
    type_id type = map_get(&builder->types, key);
    write_payload(builder);
    if (type == NO_ID && builder->types.count < limit) {
        type = builder->sink->add_type(builder->sink, make_type(builder, recipe));
        map_put(&builder->types, key, type);
    }
    return type;
}

static type_id find_shared_type(struct event_builder *builder, struct type_recipe recipe)
{
    struct type_recipe shared = {recipe.system, TEXT("event"), NULL, 0, NULL};
    struct buffer text = {0};
    if (builder->types.count >= MAX_TYPES) {
        struct event_type *own = make_type(builder, recipe);
        print_event(own, buffer_bytes(&builder->payload), (struct kernel_tables){0}, &text);
        event_type_destroy(own);
    }
    event_builder_text(builder, TEXT("name"), recipe.name);
    type_id type = find_type(builder, shared, MAX_TYPES);
    if (type == NO_ID) {
        event_builder_discard(builder);
        event_builder_text(builder, TEXT("name"), recipe.name);
        event_builder_text(builder, TEXT("text"), buffer_text(&text));
        type = find_type(builder, shared, SIZE_MAX);
    }
    buffer_finish(&text);
    return type;
}

void event_builder_end(struct event_builder *builder, const char *system, struct text name,
                       const char *print_format, struct record *record)
{
    struct type_recipe recipe = {text_from(system), name, NULL, 0, print_format};
    type_id type = name.size > MAX_BUILT_NAME ? NO_ID : find_type(builder, recipe, MAX_NAMED_TYPES);
    if (name.size > MAX_BUILT_NAME)
        write_payload(builder);
    record->kind = RECORD_EVENT;
    record->event.type = type == NO_ID ? find_shared_type(builder, recipe) : type;
    record->data = buffer_bytes(&builder->payload);
    if (builder->cut)
        report_note(
            builder->sink, "long_event",
            "an event is too large, so only its first 256 fields and 64 KB of values are kept");
    event_builder_discard(builder);
}

/* It is followed by the fields, the shape and the texts. */
struct packed_builder {
    uint32_t field_count, shape_size, texts_size, slots_size;
    bool cut;
};

void event_builder_pack(const struct event_builder *builder, struct buffer *out)
{
    struct packed_builder sizes = {(uint32_t)builder->fields.count, (uint32_t)builder->shape.size,
                                   (uint32_t)builder->texts.size, builder->slots_size,
                                   builder->cut};
    struct text fields = {(const char *)builder->fields.items,
                          sizes.field_count * sizeof(struct built_field)};
    size_t size = sizeof sizes + fields.size + sizes.shape_size + sizes.texts_size;
    char *at = copy_fixed(buffer_reserve(out, size), &sizes, sizeof sizes);
    at = copy_short(copy_short(at, fields), buffer_text(&builder->shape));
    copy_short(at, buffer_text(&builder->texts));
    out->size += size;
}

void event_builder_unpack(struct event_builder *builder, const char *packed)
{
    struct packed_builder sizes;
    memcpy(&sizes, packed, sizeof sizes);
    struct text fields = {packed + sizeof sizes, sizes.field_count * sizeof(struct built_field)},
                shape = {fields.data + fields.size, sizes.shape_size};
    event_builder_discard(builder);
    copy_short((char *)builder->fields.items, fields);
    buffer_add_short(&builder->shape, shape);
    buffer_add_short(&builder->texts, (struct text){shape.data + shape.size, sizes.texts_size});
    builder->fields.count = sizes.field_count;
    builder->slots_size = sizes.slots_size;
    builder->cut = sizes.cut;
}

void event_builder_discard(struct event_builder *builder)
{
    builder->fields.count = builder->shape.size = builder->texts.size = builder->slots_size = 0;
    builder->cut = false;
}

void event_builder_finish(struct event_builder *builder)
{
    map_finish(&builder->types);
    buffer_finish(&builder->shape);
    buffer_finish(&builder->texts);
    buffer_finish(&builder->payload);
}
