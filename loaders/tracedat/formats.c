#include "loaders/tracedat/formats.h"

/* A format begins with the lines "name: ..." and "ID: ...". */
static bool id_of(struct text text, int64_t *id)
{
    text_split(&text, '\n');
    struct text value = text_split(&text, '\n');
    return text_is(text_trim(text_split(&value, ':')), "ID") &&
           text_to_integer(text_trim(value), id) && *id >= 0 && *id <= UINT16_MAX;
}

static void list_system(struct formats *formats, struct byte_cursor *cursor, struct text system,
                        enum section_id section)
{
    for (uint64_t count = cursor_unsigned(cursor, 4);
         count > 0 && formats->list.count < MAX_FORMATS; count--) {
        struct text text = bytes_as_text(cursor_take(cursor, cursor_unsigned(cursor, 8)));
        int64_t id;
        if (cursor->overrun)
            return;
        if (!id_of(text, &id)) {
            dat_report(formats->dat, "bad_format", NO_ID, formats->dat->sections[section].offset,
                       "a format of system '%.*s' has no line \"ID: N\" after its name",
                       TEXT_ARGS(system));
            continue;
        }
        array_push(&formats->list, (struct format){.system = system, .text = text});
        array_cover(&formats->by_id, id);
        formats->by_id.items[id] = (uint32_t)formats->list.count;
    }
}

static void list_section(struct formats *formats, enum section_id section, struct buffer *storage)
{
    struct byte_cursor cursor = dat_read_section(formats->dat, section, storage);
    if (cursor.bytes.size == 0)
        return;
    if (section == SECTION_FTRACE_FORMATS)
        list_system(formats, &cursor, TEXT("ftrace"), section);
    else
        for (uint64_t systems = cursor_unsigned(&cursor, 4); systems > 0 && !cursor.overrun;
             systems--)
            list_system(formats, &cursor, cursor_string(&cursor), section);
    if (cursor.overrun)
        dat_report(formats->dat, "bad_section", NO_ID, formats->dat->sections[section].offset,
                   "the event formats break off");
}

void formats_init(struct formats *formats, struct dat *dat)
{
    *formats = (struct formats){.dat = dat};
    list_section(formats, SECTION_FTRACE_FORMATS, &formats->ftrace_section);
    list_section(formats, SECTION_EVENT_FORMATS, &formats->events_section);
}

void formats_finish(struct formats *formats)
{
    buffer_finish(&formats->ftrace_section);
    buffer_finish(&formats->events_section);
    array_finish(&formats->list);
    array_finish(&formats->by_id);
}

void formats_declare(struct formats *formats, struct format *format)
{
    struct dat *dat = formats->dat;
    struct error error;
    struct event_type *type = event_type_parse(format->system, format->text, dat->page.abi, &error);
    format->tried = true;
    format->type = NO_ID;
    if (!type) {
        struct text text = format->text, first_line = text_split(&text, '\n');
        dat_report(dat, "bad_format", NO_ID, dat->sections[SECTION_EVENT_FORMATS].offset,
                   "'%.*s': %s", TEXT_ARGS(first_line), error.text);
        return;
    }
    format->pid = event_type_field(type, TEXT("common_pid"));
    format->flags = event_type_field(type, TEXT("common_flags"));
    format->preempt_count = event_type_field(type, TEXT("common_preempt_count"));
    for (size_t i = 0; i < type->field_count; i++)
        if (field_is_integer(&type->fields[i]))
            format->least_size =
                MAX(format->least_size, (size_t)type->fields[i].offset + type->fields[i].size);
    format->type = dat->sink->add_type(dat->sink, type);
}
