#include "loaders/ctf/decoder.h"

#include <math.h>

#include "base/safe_text.h"
#include "base/units.h"
#include "loaders/common/payload.h"
#include "loaders/ctf/metadata/metadata.h"
#include "schema/digits.h"

enum {
    MAX_EMPTY_ELEMENTS =
        64 /* that are spelled out; they take no bits, so there may be any number */
};

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    LAST_CODE_POINT = 0x10ffff,
    REPLACEMENT = 0xfffd
};

/* `bits` are all of a real, or the first 64 of a wider one. */
static double real_value(const struct ctf_class *class, uint64_t bits)
{
    int size = MIN(class->bits, 64), fraction_bits = size - 1 - class->exponent_bits;
    int greatest = (1 << class->exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits & (uint64_t)greatest);
    uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
    double value = exponent == greatest ? (fraction ? NAN : INFINITY)
                                        : ldexp((double)(exponent ? one | fraction : fraction),
                                                MAX(exponent, 1) - greatest / 2 - fraction_bits);
    return bits >> (size - 1) & 1 ? -value : value;
}

/* Appends a number as its field would print. */
static void write_number(const struct ctf_class *class, uint64_t bits, struct buffer *out)
{
    if (class->kind == CLASS_REAL) {
        double value = real_value(class, bits);
        buffer_add_string(
            out, (class->bits <= 32 ? format_float((float)value) : format_real(value)).text);
        return;
    }
    for (size_t i = 0; i < class->labels.count; i++) {
        struct field_label label = class->labels.items[i];
        if (ctf_is_between(bits, (uint64_t)label.low, (uint64_t)label.high)) {
            buffer_add_string(out, label.text);
            return;
        }
    }
    if (class->is_hex)
        write_hex(class->bits ? bits & ctf_mask(class->bits) : bits, out);
    else
        write_decimal_as(bits, (struct integer_type){8, class->is_signed}, out);
}

/* The bytes before the first NUL of `unit` bytes, or SIZE_MAX if there is none. */
static size_t string_size(struct bytes bytes, size_t unit)
{
    if (unit == 1) {
        const uint8_t *end = memchr(bytes.data, 0, bytes.size);
        return end ? (size_t)(end - bytes.data) : SIZE_MAX;
    }
    for (size_t at = 0; bytes_hold(bytes, at, unit); at += unit)
        if (load_unsigned(bytes.data + at, unit, ORDER_LITTLE) == 0)
            return at;
    return SIZE_MAX;
}

/* Appends a string up to its first NUL, as UTF-8. */
static void write_string(const struct ctf_class *class, struct bytes string, struct buffer *out)
{
    size_t unit = class->code_unit, end = string_size(string, unit);
    string.size = MIN(string.size, end);
    if (unit == 1) {
        buffer_add(out, bytes_as_text(string));
        return;
    }
    struct byte_cursor cursor = {string, class->order, 0, false};
    while (cursor_left(&cursor) >= unit) {
        uint32_t code = (uint32_t)cursor_unsigned(&cursor, unit);
        if (unit == 2 && (code & ~0x3ffU) == HIGH_SURROGATE && cursor_left(&cursor) >= unit &&
            (load_u16(string.data + cursor.at, class->order) & ~0x3ffU) == LOW_SURROGATE)
            code = 0x10000 +
                   ((code & 0x3ff) << 10 | ((uint32_t)cursor_unsigned(&cursor, unit) & 0x3ff));
        buffer_add_code(
            out, code > LAST_CODE_POINT || (code & ~0x7ffU) == HIGH_SURROGATE ? REPLACEMENT : code);
    }
}

static const uint8_t *current_byte(const struct ctf_decoder *decoder)
{
    return decoder->data + (decoder->at - decoder->start) / 8;
}

/* False if that passes the end. */
static bool align(struct ctf_decoder *decoder, uint32_t bits)
{
    decoder->at = (decoder->at + bits - 1) & -(uint64_t)bits;
    return decoder->at <= decoder->end;
}

static uint64_t bytes_left(const struct ctf_decoder *decoder)
{
    return (decoder->end - decoder->at) / 8;
}

static uint64_t take_bits(struct ctf_decoder *decoder, unsigned count, enum byte_order order)
{
    decoder->at += count;
    return ctf_bits_at(decoder, decoder->at - count, count, order);
}

static uint64_t reversed(uint64_t value, unsigned count)
{
    uint64_t result = 0;
    for (; count--; value >>= 1)
        result = result << 1 | (value & 1);
    return result;
}

static enum ctf_outcome take_leb128(struct ctf_decoder *decoder, bool is_signed, uint64_t *value,
                                    unsigned *bits)
{
    for (*value = *bits = 0; bytes_left(decoder);) {
        uint64_t byte = take_bits(decoder, 8, ORDER_LITTLE);
        if (*bits == 63 && byte != 0 && byte != (is_signed ? 0x7f : 1))
            return DECODE_TOO_WIDE;
        *value |= (byte & 0x7f) << *bits;
        *bits = MIN(*bits + 7, 64);
        if (byte < 0x80)
            return DECODED;
    }
    return DECODE_SHORT;
}

/* Of a real of 128 bits, it takes the more significant half. */
static enum ctf_outcome take_unusual(struct ctf_decoder *decoder, const struct ctf_step *step,
                                     uint64_t *value, unsigned *bits)
{
    const struct ctf_class *class = step->class;
    unsigned container = class->container_bits;
    if (*bits == 0)
        return take_leb128(decoder, class->is_signed, value, bits);
    if ((container && decoder->at % container + *bits > container && !align(decoder, container)) ||
        decoder->end - decoder->at < *bits)
        return DECODE_SHORT;
    *bits = MIN(*bits, 64);
    *value = take_bits(decoder, *bits, step->order);
    if (class->bits > 64) {
        uint64_t second = take_bits(decoder, 64, step->order);
        *value = (step->order == ORDER_LITTLE) != class->is_reversed ? second : *value;
    }
    *value = class->is_reversed ? reversed(*value, *bits) : *value;
    return DECODED;
}

static void apply_roles(struct ctf_decoder *decoder, unsigned roles, uint64_t value, unsigned bits)
{
    for (; roles; roles &= roles - 1) {
        enum ctf_role role = (enum ctf_role)__builtin_ctz(roles);
        if (role == ROLE_TIME)
            decoder->clock = ctf_extend_time(decoder->clock, value, bits);
        decoder->roles[role] =
            role == ROLE_END_TIME ? ctf_extend_time(decoder->clock, value, bits) : value;
        decoder->role_bits[role] = (uint8_t)bits;
    }
}

static bool has_room(struct ctf_output *output)
{
    output->is_cut |= output->text.size >= MAX_MADE_PAYLOAD;
    return output->text.size < MAX_MADE_PAYLOAD;
}

static enum ctf_outcome read_number(struct ctf_decoder *decoder, const struct ctf_plan *plan,
                                    const struct ctf_step *step)
{
    const struct ctf_class *class = step->class;
    unsigned bits = class->bits;
    uint64_t value;
    if (bits - 1 < 64 && !class->is_reversed && !class->container_bits &&
        decoder->end - decoder->at >= bits) {
        value = take_bits(decoder, bits, step->order);
    } else {
        enum ctf_outcome outcome = take_unusual(decoder, step, &value, &bits);
        if (outcome != DECODED)
            return outcome;
    }
    if (class->is_signed)
        value = (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
    decoder->registers.items[step->saved_in] = value;
    apply_roles(decoder, step->roles, value, bits);

    struct ctf_output *output = decoder->output;
    if (step->destination == TO_FIELD) {
        const struct field *field = &plan->fields[step->field].field;
        if (class->kind == CLASS_REAL && !ctf_is_native_real(class))
            payload_set_real(&output->slots, field, real_value(class, value));
        else
            payload_set_integer(&output->slots, field, (int64_t)value);
    } else if (step->destination == TO_TEXT && has_room(output)) {
        write_number(class, value, &output->text);
    }
    return DECODED;
}

static void store(struct ctf_output *output, const struct field *field, struct bytes value)
{
    output->is_cut |= !payload_set_bytes(&output->slots, field, value);
    output->text.size = 0;
}

static uint64_t length_of(const struct ctf_decoder *decoder, const struct ctf_step *step)
{
    return step->source ? decoder->registers.items[step->source] : step->class->length;
}

/* For a string of either kind, or a plain array. */
static bool read_bytes(struct ctf_decoder *decoder, const struct ctf_plan *plan,
                       const struct ctf_step *step)
{
    const struct ctf_class *class = step->class;
    struct bytes value = {current_byte(decoder), (size_t)bytes_left(decoder)};
    size_t unit = step->op == OP_STRING ? class->code_unit : class->element->bits / 8;
    size_t size = step->op == OP_STRING ? string_size(value, unit) : 0;
    if ((step->op != OP_STRING && __builtin_mul_overflow(length_of(decoder, step), unit, &size)) ||
        size > value.size)
        return false;
    value.size = size;
    decoder->at += 8 * (uint64_t)(value.size + (step->op == OP_STRING ? unit : 0));

    struct ctf_output *output = decoder->output;
    if (step->destination == TO_TEXT && has_room(output)) {
        buffer_add_char(&output->text, '"');
        write_string(class, value, &output->text);
        buffer_add_char(&output->text, '"');
    } else if (step->destination == TO_FIELD) {
        if (class->code_unit > 1) {
            write_string(class, value, &output->text);
            value = buffer_bytes(&output->text);
        }
        store(output, &plan->fields[step->field].field, value);
    } else if (step->roles) {
        apply_roles(decoder, step->roles, ctf_identity_of(value), 64);
    }
    return true;
}

/* The step to go to, or 0. */
static uint32_t choose(struct ctf_decoder *decoder, const struct ctf_step *step)
{
    uint64_t selector = decoder->registers.items[step->source];
    for (const struct ctf_choice *choice = step->choices; choice < step->choices + step->size;
         choice++) {
        if (ctf_is_between(selector, choice->low, choice->high)) {
            if (step->destination == TO_FIELD)
                array_push(&decoder->output->options, choice->target);
            return choice->target;
        }
    }
    return step->target;
}

static void add_literal(struct ctf_output *output, const struct ctf_step *step, const char *words)
{
    if (step->destination == TO_TEXT && has_room(output))
        buffer_add_string(&output->text, words);
}

/* Whether another element follows. */
static bool repeat(struct ctf_decoder *decoder, const struct ctf_step *step, unsigned *empties)
{
    uint64_t *left = &decoder->registers.items[step->saved_in], *was = left + 1;
    if (--*left == 0 || (*was == decoder->at && ++*empties > MAX_EMPTY_ELEMENTS))
        return false;
    *was = decoder->at;
    add_literal(decoder->output, step, ",");
    return true;
}

enum ctf_outcome ctf_decode(struct ctf_decoder *decoder, const struct ctf_plan *plan)
{
    struct ctf_output *output = decoder->output;
    array_cover(&decoder->registers, plan->registers);
    uint64_t *registers = decoder->registers.items;
    unsigned empties = 0;
    for (const struct ctf_step *next = plan->steps; align(decoder, next->alignment);) {
        const struct ctf_step *step = next++;
        enum ctf_outcome outcome;
        switch (step->op) {
        case OP_END:
            return DECODED;
        case OP_COPY:
            if (bytes_left(decoder) < step->size)
                return DECODE_SHORT;
            memcpy(output->slots.data + step->target, current_byte(decoder), step->size);
            decoder->at += 8 * (uint64_t)step->size;
            break;
        case OP_NUMBER:
            outcome = read_number(decoder, plan, step);
            if (outcome != DECODED)
                return outcome;
            break;
        case OP_STRING:
        case OP_BYTES:
            if (!read_bytes(decoder, plan, step))
                return DECODE_SHORT;
            break;
        case OP_CHOOSE:
            next = plan->steps + choose(decoder, step);
            if (next == plan->steps)
                return DECODE_NO_OPTION;
            break;
        case OP_JUMP:
            next = plan->steps + step->target;
            break;
        case OP_LOOP:
            registers[step->saved_in] = length_of(decoder, step);
            registers[step->saved_in + 1] = decoder->at;
            next = registers[step->saved_in] ? next : plan->steps + step->target;
            break;
        case OP_REPEAT:
            next = repeat(decoder, step, &empties) ? plan->steps + step->target : next;
            break;
        case OP_LITERAL:
            add_literal(output, step, step->words);
            break;
        case OP_END_TEXT:
            store(output, &plan->fields[step->field].field, buffer_bytes(&output->text));
            break;
        }
    }
    return DECODE_SHORT;
}

enum ctf_outcome ctf_decode_payload(struct ctf_decoder *decoder, const struct ctf_plan *plan,
                                    struct bytes *payload)
{
    struct ctf_output *output = decoder->output;
    output->options.count = 0;
    if (plan->is_verbatim) {
        if (!align(decoder, plan->steps->alignment) || bytes_left(decoder) < plan->slots_size)
            return DECODE_SHORT;
        *payload = (struct bytes){current_byte(decoder), plan->slots_size};
        decoder->at += 8 * (uint64_t)plan->slots_size;
        return DECODED;
    }
    output->text.size = 0;
    payload_begin(&output->slots, plan->slots_size);
    enum ctf_outcome outcome = ctf_decode(decoder, plan);
    *payload = buffer_bytes(&output->slots);
    return outcome;
}

const char *ctf_outcome_text(enum ctf_outcome outcome)
{
    return outcome == DECODE_SHORT       ? "runs past the end of its packet"
           : outcome == DECODE_NO_OPTION ? "has a variant with no option for its selector"
                                         : "has a variable-length integer of over 64 bits";
}

void ctf_output_finish(struct ctf_output *output)
{
    buffer_finish(&output->slots);
    buffer_finish(&output->text);
    array_finish(&output->options);
}
