/* A JSON array with an object for each row, one to a line. */
#include <math.h>
#include <yajl/yajl_gen.h>

#include "base/safe_text.h"
#include "export/table_printer.h"

static void take_output(void *printer, const char *text, size_t size)
{
    buffer_add(&((struct table_printer *)printer)->line, (struct text){text, size});
}

static void add_value(struct table_printer *printer, struct value value)
{
    printer->cell.size = 0;
    if (value.kind == VALUE_TEXT) {
        safe_text_add(&printer->cell, value.text, KEEP_ASCII_CONTROLS);
        yajl_gen_string(printer->json, buffer_bytes(&printer->cell).data, printer->cell.size);
    } else if (value.kind == VALUE_NULL || (value.kind == VALUE_REAL && !isfinite(value.real))) {
        yajl_gen_null(printer->json);
    } else {
        value_show(value, DISPLAY_PLAIN, printer->unit, &printer->cell);
        yajl_gen_number(printer->json, printer->cell.data, printer->cell.size);
    }
}

/* Readers keep one value for a key, so a name that comes again becomes "name:1", as in SQLite. */
static char *unique_key(const struct column *columns, size_t column)
{
    size_t earlier = 0;
    for (size_t i = 0; i < column; i++)
        earlier += strcmp(columns[i].name, columns[column].name) == 0;
    return earlier ? string_printf("%s:%zu", columns[column].name, earlier)
                   : string_printf("%s", columns[column].name);
}

static void begin(struct table_printer *printer)
{
    printer->keys = NEW_ARRAY(char *, printer->column_count);
    for (size_t i = 0; i < printer->column_count; i++)
        printer->keys[i] = unique_key(printer->columns, i);
    printer->json = memory_require(yajl_gen_alloc(NULL));
    yajl_gen_config(printer->json, yajl_gen_print_callback, take_output, printer);
    buffer_add_char(&printer->line, '[');
}

static void add_row(struct table_printer *printer, const struct value *row)
{
    buffer_add_string(&printer->line, printer->rows ? ",\n" : "\n");
    yajl_gen_reset(printer->json, NULL);
    yajl_gen_map_open(printer->json);
    for (size_t i = 0; i < printer->column_count; i++) {
        add_value(printer, text_value(text_from(printer->keys[i])));
        add_value(printer, row[i]);
    }
    yajl_gen_map_close(printer->json);
    table_printer_flush(printer);
}

static void end(struct table_printer *printer)
{
    buffer_add_string(&printer->line, printer->rows ? "\n]\n" : "]\n");
    table_printer_flush(printer);
    yajl_gen_free(printer->json);
    for (size_t i = 0; i < printer->column_count; i++)
        free(printer->keys[i]);
    free(printer->keys);
}

const struct table_writer json_writer = {begin, add_row, end};
