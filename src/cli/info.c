#include "analysis/info.h"
#include "cli/command.h"

static void print_file(const struct trace *trace, const struct trace_file *file)
{
    struct file_info info = describe_file(trace, file);
    enum time_unit unit = file->store->catalog.overview.unit;
    for (const struct info_section *section = info.sections;
         section < info.sections + INFO_SECTIONS; section++) {
        if (!section->title) {
            fputs(file->index ? "\n" : "", stdout);
            print_table_without_header(stdout, &section->table, unit);
        } else if (section->table.row_count) {
            printf("\n%s\n", section->title);
            print_table(stdout, FORMAT_TABLE, &section->table, unit);
        }
    }
    file_info_finish(&info);
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    const struct trace *trace = workspace->trace;
    if (options->format == FORMAT_TABLE) {
        array_each(file, &trace->files)
            print_file(trace, file);
        return EXIT_DONE;
    }
    struct table table = summarise_files(trace);
    print_table(stdout, options->format, &table, trace->unit);
    table_finish(&table);
    return EXIT_DONE;
}

const struct command info_command = {"info", "FILE...",
                                     "Say what the trace holds, and what is wrong with it.",
                                     TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT, .run = run};
