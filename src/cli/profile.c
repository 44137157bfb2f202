#include "cli/profile.h"

bool read_flame_request(const struct options *options, const struct trace *trace,
                        struct flame_request *request, struct error *error)
{
    *request = (struct flame_request){trace ? flame_default_weight(trace) : WEIGHT_WALL,
                                      options->bottom_up};
    return !options->weight ||
           flame_weight_parse(text_from(options->weight), &request->weight, error) ||
           FAIL_WITHIN(error, "--weight");
}

void describe_scope(struct scope scope, struct buffer *out)
{
    enum time_unit unit = scope.trace->unit;
    array_each(file, &scope.trace->files)
        buffer_printf(out, "%s%s", file->index ? ", " : "", file_name(file));
    if (scope.range.start != NANOS_MIN)
        buffer_printf(out, " from %s", format_time(scope.range.start, unit).text);
    if (scope.range.end != NANOS_MAX)
        buffer_printf(out, " to %s", format_time(scope.range.end, unit).text);
    if (scope.filter)
        buffer_printf(out, ": %.*s", TEXT_ARGS(scope.filter->source));
}

void note_flame_limits(struct buffer *notes, const struct flame *flame)
{
    note_incomplete(notes, flame->incomplete);
    if (flame->shortened)
        add_note(notes,
                 "to save memory, the outer callers of %s rare stack%s are left out; choose a "
                 "range or a filter to see them whole",
                 format_count(flame->shortened).text, plural(flame->shortened));
}
