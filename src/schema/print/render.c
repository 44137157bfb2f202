#include "schema/print/render.h"

#include "base/memory.h"
#include "schema/digits.h"
#include "schema/print/bitmap.h"

static bool render_text(struct text text, struct buffer *out)
{
    buffer_add(out, text);
    return text.size > 0;
}

static bool render_address(uint64_t address, const struct print_input *input, struct buffer *out)
{
    struct text string;
    address = integer_convert(address, (struct integer_type){input->abi.long_size, false});
    if (kernel_strings_find(input->tables.strings, address, &string))
        return render_text(string, out);
    write_digits(address, RADIX_HEX, 1, out);
    return false;
}

static uint64_t operand_of(const struct expression *expression, const struct print_input *input)
{
    return integer_convert(expression_evaluate(expression->operands[0], input), expression->type);
}

static bool render_flags(const struct expression *flags, uint64_t bits, struct buffer *out)
{
    bool named = false;
    for (size_t i = 0; i < flags->name_count && bits; i++) {
        const struct named_value *flag = &flags->names[i];
        if (flag->value == 0 || (bits & flag->value) != flag->value)
            continue;
        if (named)
            buffer_add(out, flags->text);
        buffer_add(out, flag->name);
        bits &= ~flag->value;
        named = true;
    }
    if (bits) {
        if (named)
            buffer_add(out, flags->text);
        write_hex(bits, out);
    }
    return named;
}

static bool render_symbolic(const struct expression *symbolic, uint64_t value, struct buffer *out)
{
    for (size_t i = 0; i < symbolic->name_count; i++)
        if (symbolic->names[i].value == value)
            return render_text(symbolic->names[i].name, out);
    write_hex(value, out);
    return false;
}

/* As many elements of the field as the expression asks for and the payload holds. */
static struct bytes counted_elements(const struct expression *expression, size_t element_size,
                                     const struct print_input *input)
{
    struct bytes bytes = expression_bytes(expression, input);
    int64_t count = (int64_t)expression_evaluate(expression->operands[0], input);
    bytes.size = (size_t)CLAMP(count, 0, (int64_t)(bytes.size / element_size)) * element_size;
    return bytes;
}

static void render_numbers(const struct expression *numbers, const struct print_input *input,
                           struct buffer *out)
{
    size_t size = numbers->type.size;
    struct bytes elements = counted_elements(numbers, size, input);
    for (size_t at = 0; at < elements.size; at += size) {
        if (at > 0)
            buffer_add_char(out, ' ');
        write_decimal(load_unsigned(elements.data + at, size, input->abi.order), out);
    }
}

bool render_string(const struct expression *expression, const struct print_input *input,
                   struct buffer *out)
{
    expression = expression_choose(expression, input);
    switch (expression->kind) {
    case EXPRESSION_STRING:
        return render_text(expression->text, out);
    case EXPRESSION_ARRAY_FIELD:
        return render_text(field_string(expression->field, input->payload), out);
    case EXPRESSION_FLAGS:
        return render_flags(expression, operand_of(expression, input), out);
    case EXPRESSION_SYMBOLIC:
        return render_symbolic(expression, operand_of(expression, input), out);
    case EXPRESSION_HEX:
        write_hex_bytes(counted_elements(expression, 1, input), expression->text, out);
        return false;
    case EXPRESSION_NUMBERS:
        render_numbers(expression, input, out);
        return false;
    case EXPRESSION_BITMASK:
        bitmap_write_mask(bitmap_from(expression_bytes(expression, input), input->abi), out);
        return false;
    case EXPRESSION_BIT_LIST:
        bitmap_write_list(bitmap_from(expression_bytes(expression, input), input->abi), out);
        return false;
    default:
        return render_address(expression_evaluate(expression, input), input, out);
    }
}

bool render_needs_strings(const struct expression *expression)
{
    if (expression->kind != EXPRESSION_CHOICE)
        return expression->is_integer;
    return render_needs_strings(expression->operands[1]) ||
           render_needs_strings(expression->operands[2]);
}
