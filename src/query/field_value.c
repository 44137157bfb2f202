#include "query/field_value.h"

#include "schema/print/print.h"

struct value field_value(const struct field *field, struct bytes payload, struct buffer *storage)
{
    int64_t integer;
    if (field_read_integer(field, payload, &integer))
        return integer_value(integer);
    double real;
    if (field_read_real(field, payload, &real))
        return real_value(real);
    storage->size = 0;
    return print_field(field, payload, storage) ? text_value(buffer_text(storage)) : NULL_VALUE;
}
