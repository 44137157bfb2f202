#include "cli/command.h"

#include "base/safe_text.h"
#include "query/filter/check.h"

enum {
    CONTEXT_BYTES = 60
};

const struct command *const subcommands[] = {
    &render_command,  &index_command, &info_command,   &report_command, &sql_command,
    &threads_command, &stats_command, &flame_command,  &spans_command,  &latency_command,
    &why_command,     &diff_command,  &export_command, &check_command,  &cache_command};
const size_t subcommand_count = COUNT_OF(subcommands);

enum exit_status fail_with(enum exit_status status, const char *message)
{
    warn_user("%s", message);
    return status;
}

enum exit_status fail_at(const char *message, struct text typed, size_t at)
{
    size_t start = at, line = 1;
    while (start > 0 && typed.data[start - 1] != '\n')
        start--;
    for (size_t i = 0; i < start; i++)
        line += typed.data[i] == '\n';
    size_t column = 1 + safe_text_width((struct text){typed.data + start, at - start});
    if (line > 1)
        warn_user("line %zu, column %zu: %s", line, column, message);
    else
        warn_user("column %zu: %s", column, message);

    struct buffer shown = {0};
    struct text after = text_skip(typed, at);
    after = text_split(&after, '\n');
    after.size = MIN(after.size, CONTEXT_BYTES);
    start = MAX(start, at - MIN(at, CONTEXT_BYTES));
    safe_text_add(&shown, (struct text){typed.data + start, at - start}, KEEP_NO_CONTROLS);
    size_t indent = safe_text_width(buffer_text(&shown));
    safe_text_add(&shown, after, KEEP_NO_CONTROLS);
    fprintf(stderr, "  %s\n  %*s^\n", buffer_string(&shown), (int)indent, "");
    buffer_finish(&shown);
    return EXIT_USAGE;
}

enum exit_status fail_option(const struct option_error *error)
{
    if (error->is_of_file)
        return fail_with(EXIT_CANNOT, error->error.text);
    return error->typed ? fail_at(error->error.text, text_from(error->typed), error->at)
                        : fail_with(EXIT_USAGE, error->error.text);
}

void warn_of_filter(const struct workspace *workspace)
{
    struct buffer warnings = {0};
    filter_add_warnings(workspace->filter, workspace->trace, &warnings);
    for (struct text rest = buffer_text(&warnings); rest.size;)
        warn_user("warning: %s", text_split(&rest, '\0').data);
    buffer_finish(&warnings);
}
