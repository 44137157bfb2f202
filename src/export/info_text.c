#include "export/info_text.h"

#include "analysis/info.h"
#include "export/table_printer.h"

static void print_file(FILE *out, const struct trace *trace, const struct trace_file *file)
{
    struct file_info info = describe_file(trace, file);
    enum time_unit unit = file->store->catalog.overview.unit;
    for (const struct info_section *section = info.sections;
         section < info.sections + INFO_SECTIONS; section++) {
        if (!section->title) {
            fputs(file->index ? "\n" : "", out);
            print_table_without_header(out, &section->table, unit);
        } else if (section->table.row_count) {
            fprintf(out, "\n%s\n", section->title);
            print_table(out, FORMAT_TABLE, &section->table, unit);
        }
    }
    file_info_finish(&info);
}

void print_info(FILE *out, const struct trace *trace)
{
    array_each(file, &trace->files)
        print_file(out, trace, file);
}
