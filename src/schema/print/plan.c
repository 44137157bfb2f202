#include "schema/print/plan.h"

#include "schema/print/bprint.h"
#include "schema/print/grammar.h"
#include "schema/print/render.h"
#include "schema/print/stack.h"

enum {
    MAX_PRINT_FORMAT_SIZE = 256 * 1024,
    MAX_STEPS = 256
};

static bool suits_its_value(const struct print_step *step)
{
    if (step->conversion.kind == CONVERSION_INVALID)
        return false;
    if (step->conversion.kind == CONVERSION_STRING)
        return true;
    if (pointer_shows_target(step->style))
        return step->value->kind != EXPRESSION_STRING;
    return step->value->is_integer;
}

static const struct field *labelled_field(const struct print_step *step)
{
    if (step->conversion.kind != CONVERSION_STRING && !pointer_shows_symbol(step->style))
        return NULL;
    const struct field *field = expression_sole_field(step->value);
    return field && field_is_integer(field) ? field : NULL;
}

static enum step_kind kind_of(const struct print_step *step)
{
    const struct conversion *conversion = &step->conversion;
    if (step->width || step->precision)
        return STEP_SIZED_CONVERSION;
    if (conversion->width || conversion->has_precision || conversion->positive_sign)
        return STEP_CONVERSION;
    if (conversion->kind == CONVERSION_INTEGER && conversion->radix == RADIX_DECIMAL)
        return STEP_DECIMAL;
    if (conversion->kind == CONVERSION_STRING && step->value->kind == EXPRESSION_ARRAY_FIELD)
        return STEP_STRING_FIELD;
    return STEP_CONVERSION;
}

static struct print_step compile_step(struct parser *parser, struct conversion conversion)
{
    if (conversion.kind == CONVERSION_NONE)
        return (struct print_step){.kind = STEP_TEXT_ONLY, .conversion = conversion};
    struct print_step step = {.conversion = conversion,
                              .style = pointer_style_of(conversion.extension)};
    if (conversion.width_is_argument)
        step.width = parse_next_argument(parser);
    if (conversion.precision_is_argument)
        step.precision = parse_next_argument(parser);
    step.value = parse_next_argument(parser);
    step.kind = kind_of(&step);
    step.labelled = labelled_field(&step);
    if (!suits_its_value(&step))
        parser_fail(parser);
    return step;
}

static bool step_needs_tables(const struct print_step *step)
{
    if (step->kind == STEP_TEXT_ONLY)
        return false;
    return pointer_shows_symbol(step->style) || expression_reads_variables(step->value) ||
           (step->conversion.kind == CONVERSION_STRING && render_needs_strings(step->value));
}

static size_t count_conversions(struct text format, uint32_t long_size)
{
    size_t count = 0;
    for (; format.size; count++)
        conversion_next(&format, long_size);
    return count;
}

/* Arguments beyond those that the conversions take are ignored, as printf ignores them. */
static bool compile_steps(const struct event_type *type, struct text print_format,
                          struct arena *arena, struct print_plan *plan)
{
    if (print_format.size > MAX_PRINT_FORMAT_SIZE)
        return false;
    struct parser parser = {.type = type, .arena = arena, .rest = print_format};
    parser_advance(&parser);
    struct text format = parse_string(&parser);
    size_t count = count_conversions(format, type->abi.long_size);
    if (count > MAX_STEPS)
        return false;
    struct print_step *steps = ARENA_NEW(arena, struct print_step, count);
    *plan = (struct print_plan){.kind = PLAN_STEPS, .steps = {steps, count}};
    for (size_t i = 0; i < count && !parser.failed; i++) {
        steps[i] = compile_step(&parser, conversion_next(&format, type->abi.long_size));
        plan->needs_tables |= step_needs_tables(&steps[i]);
    }
    return !parser.failed && (parser.token.kind == TOKEN_END || token_is(parser.token, ","));
}

const struct print_plan *plan_compile(const struct event_type *type, struct text print_format,
                                      struct arena *arena)
{
    struct print_plan *plan = ARENA_NEW(arena, struct print_plan, 1);
    if (!stack_plan(type, plan) && !bprint_plan(type, plan) &&
        !compile_steps(type, print_format, arena, plan))
        *plan = (struct print_plan){.kind = PLAN_FIELDS};
    return plan;
}
