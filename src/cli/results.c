#include "cli/results.h"

#include "base/safe_text.h"

void print_result(const struct analysis_result *result, enum table_format format,
                  enum time_unit unit)
{
    struct column columns[MAX_RESULT_COLUMNS];
    struct value values[MAX_RESULT_COLUMNS];
    struct table_printer printer;
    size_t count = analysis_result_columns(result, columns);
    table_printer_begin(&printer, stdout, format, columns, count, unit);
    for (size_t row = 0; row < analysis_result_rows(result) && !ferror(stdout); row++) {
        analysis_result_row(result, row, values);
        table_printer_row(&printer, values);
    }
    table_printer_end(&printer);
    if (format == FORMAT_TABLE && result->summary.size)
        printf("\n%.*s", TEXT_ARGS(buffer_text(&result->summary)));
}

void print_notes(struct text notes)
{
    if (notes.size)
        fflush(stdout);
    while (notes.size)
        warn_user("note: %s", text_split(&notes, '\0').data);
}
