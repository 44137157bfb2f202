#include "loaders/perfetto/ftrace/ftrace_types.h"

#include "loaders/common/kernel_labels.h"
#include "loaders/common/payload.h"
#include "loaders/perfetto/description.h"
#include "schema/made_type.h"

enum {
    MAX_ENTRIES = 8192,
    MAX_VARIANTS = 8192, /* past this many types, an event has all its fields, if only as zeros */
    MAX_NAME = 256,
    UNDESCRIBED = NO_ID - 1,
};

static const struct {
    const char *name;
    enum cpu_change change;
} change_by_name[] = {
    {"sched_switch", CHANGE_SWITCH},       {"task_rename", CHANGE_RENAME},
    {"sched_process_exec", CHANGE_EXEC},   {"irq_handler_entry", CHANGE_IRQ_ENTRY},
    {"irq_handler_exit", CHANGE_IRQ_EXIT}, {"local_timer_entry", CHANGE_IRQ_ENTRY},
    {"local_timer_exit", CHANGE_IRQ_EXIT}, {"ipi_entry", CHANGE_IRQ_ENTRY},
    {"ipi_exit", CHANGE_IRQ_EXIT},         {"softirq_entry", CHANGE_SOFTIRQ_ENTRY},
    {"softirq_exit", CHANGE_SOFTIRQ_EXIT},
};

static enum cpu_change change_of(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(change_by_name); i++)
        if (text_is(name, change_by_name[i].name))
            return change_by_name[i].change;
    return CHANGE_NONE;
}

static void add_entry(struct ftrace_types *types, const struct ftrace_entry *entry)
{
    map_put(&types->entry_slots, entry->number, (uint32_t)types->entries.count);
    array_push(&types->entries, ARENA_NEW(&types->arena, struct ftrace_entry, 1));
    **array_last(&types->entries) = *entry;
}

/* By FieldDescriptorProto's types. */
static enum ftrace_kind described_kind(uint32_t type)
{
    static const enum ftrace_kind kinds[] = {
        [3] = FTRACE_INT64,  [4] = FTRACE_UINT64, [5] = FTRACE_INT32,   [8] = FTRACE_UINT32,
        [9] = FTRACE_STRING, [12] = FTRACE_BYTES, [13] = FTRACE_UINT32,
    };
    return type < COUNT_OF(kinds) ? kinds[type] : FTRACE_UNUSED;
}

static struct text keep_name(struct ftrace_types *types, ProtobufCBinaryData name)
{
    name.len = MIN(name.len, MAX_NAME);
    return arena_copy(&types->arena, text_of(name));
}

void ftrace_types_describe(struct decoder *decoder, struct ftrace_types *types,
                           const Pb__Bundle__Description *description)
{
    const Pb__Bundle__Description__Event *event = description->event;
    uint32_t slot = map_get(&types->entry_slots, description->number);
    if (!event || types->entries.count >= MAX_ENTRIES)
        return;
    /* Descriptions are repeated. A number is given anew only by another recorder. */
    if (slot < UNDESCRIBED && text_equal(types->entries.items[slot]->name, text_of(event->name)))
        return;
    if (!decoder_may_keep(decoder, sizeof(struct ftrace_entry) + (event->n_fields + 2) * MAX_NAME))
        return;
    struct ftrace_entry entry = {
        .number = description->number,
        .system = description->system.len ? keep_name(types, description->system) : TEXT("generic"),
        .name = keep_name(types, event->name)};
    for (size_t i = 0; i < event->n_fields; i++)
        if (event->fields[i]->number && event->fields[i]->number <= MAX_FTRACE_FIELDS)
            entry.fields[event->fields[i]->number] = (struct ftrace_field){
                keep_name(types, event->fields[i]->name), described_kind(event->fields[i]->type)};
    add_entry(types, &entry);
}

static struct field field_for(struct decoder *decoder, const struct ftrace_entry *entry,
                              struct ftrace_field known)
{
    struct field field = {.kind = FIELD_UNSIGNED, .size = 8, .element_size = 1};
    if (known.kind == FTRACE_INT32 || known.kind == FTRACE_UINT32)
        field.size = 4;
    if (known.kind == FTRACE_INT32 || known.kind == FTRACE_INT64)
        field.kind = FIELD_SIGNED;
    if (known.kind == FTRACE_STRING || known.kind == FTRACE_SYMBOL)
        field.kind = FIELD_STRING;
    if (known.kind == FTRACE_BYTES || known.kind == FTRACE_ARRAY)
        field.kind = FIELD_ARRAY;
    if (known.kind == FTRACE_ARRAY)
        field.element_size = 8;
    field.is_pointer = known.kind == FTRACE_POINTER;
    if (text_is(known.name, "prev_state") && text_starts_with(entry->name, "sched_switch"))
        field.labels = *task_state_labels(description_release(decoder));
    if (text_is(known.name, "vec") && text_starts_with(entry->name, "softirq_"))
        field.labels = softirq_labels;
    return field;
}

static struct ftrace_type *make_type(struct decoder *decoder, struct arena *arena,
                                     const struct ftrace_entry *entry, uint64_t set)
{
    struct ftrace_type *type = ARENA_NEW(arena, struct ftrace_type, 1);
    size_t most = (size_t)__builtin_popcountll(set);
    struct field *fields = ARENA_NEW(arena, struct field, most);
    type->slots = ARENA_NEW(arena, struct ftrace_slot, most);
    type->change = change_of(entry->name);
    for (uint8_t number = 1; number <= (uint8_t)MAX_FTRACE_FIELDS; number++) {
        struct ftrace_field known = entry->fields[number];
        if (!(set & FIELD_BIT(number)) || known.kind == FTRACE_UNUSED)
            continue;
        struct field *field = &fields[type->count];
        *field = field_for(decoder, entry, known);
        field->name = arena_copy(arena, known.name).data;
        payload_place(field, &type->slots_end);
        type->slots[type->count++] = (struct ftrace_slot){field, number, known.kind};
    }
    struct type_recipe recipe = {entry->system, entry->name, fields, type->count, NULL};
    if (text_is(entry->name, "print") && set & FIELD_BIT(2))
        recipe.print_format = "\"%s\", REC->buf";
    type->id = decoder->sink->add_type(decoder->sink, event_type_make(&recipe));
    return type;
}

static uint32_t entry_slot(struct ftrace_types *types, uint32_t number)
{
    struct ftrace_entry entry;
    if (map_get(&types->entry_slots, number) != NO_ID || types->entry_slots.count >= MAX_ENTRIES)
        return map_get(&types->entry_slots, number);
    if (ftrace_table_by_number(number, &entry))
        add_entry(types, &entry);
    else
        map_put(&types->entry_slots, number, UNDESCRIBED);
    return map_get(&types->entry_slots, number);
}

const struct ftrace_type *ftrace_types_find(struct decoder *decoder, struct ftrace_types *types,
                                            uint32_t number, uint64_t fields)
{
    uint32_t entry = entry_slot(types, number);
    if (entry >= UNDESCRIBED)
        return NULL;
    uint32_t slot = map_get(&types->type_slots, map_key(entry, fields));
    if (slot == NO_ID && types->types.count >= MAX_VARIANTS) {
        fields = UINT64_MAX;
        slot = map_get(&types->type_slots, map_key(entry, fields));
    }
    if (slot != NO_ID)
        return types->types.items[slot];
    map_put(&types->type_slots, map_key(entry, fields), (uint32_t)types->types.count);
    array_push(&types->types,
               make_type(decoder, &types->arena, types->entries.items[entry], fields));
    return *array_last(&types->types);
}

void ftrace_types_finish(struct ftrace_types *types)
{
    map_finish(&types->entry_slots);
    map_finish(&types->type_slots);
    array_finish(&types->entries);
    array_finish(&types->types);
    arena_finish(&types->arena);
}
