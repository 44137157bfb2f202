#include "export/info_text.h"

#include "analysis/info.h"
#include "export/table_printer.h"

static void print_file(FILE *out, struct scope scope, const struct trace_file *file,
                       const struct file_counts *counts)
{
    struct file_info info = describe_file(scope, file, counts);
    enum time_unit unit = file_overview(file)->unit;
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

void print_info(FILE *out, struct scope scope, const struct trace_counts *counts)
{
    array_each(file, &scope.trace->files)
        print_file(out, scope, file, &counts->files.items[file->index]);
}
