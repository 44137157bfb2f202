#include "schema/print/stack.h"

static bool is_kernel_stack(const struct event_type *type)
{
    return event_type_is(type, "ftrace", "kernel_stack");
}

static bool is_stack(const struct event_type *type)
{
    return is_kernel_stack(type) || event_type_is(type, "ftrace", "user_stack");
}

void stack_correct_field(const struct event_type *type, struct field *field)
{
    if (!is_stack(type) || strcmp(field->name, "caller") != 0)
        return;
    field->kind = FIELD_ARRAY;
    field->element_size = type->abi.long_size;
    if (is_kernel_stack(type))
        field->place = PLACE_REST;
}

bool stack_plan(const struct event_type *type, struct print_plan *plan)
{
    const struct field *frames = event_type_field(type, TEXT("caller"));
    if (!is_stack(type) || !frames)
        return false;
    *plan = (struct print_plan){
        .kind = is_kernel_stack(type) ? PLAN_KERNEL_STACK : PLAN_USER_STACK,
        .needs_tables = is_kernel_stack(type),
        .stack = {frames, event_type_field(type, TEXT("size"))},
    };
    return true;
}

static struct byte_cursor open_frames(const struct print_plan *plan, struct bytes payload,
                                      struct abi abi)
{
    struct byte_cursor frames = {.order = abi.order};
    field_read_bytes(plan->stack.frames, payload, &frames.bytes);
    int64_t count = field_integer_or(plan->stack.count, payload, 0);
    if (count > 0 && (uint64_t)count <= frames.bytes.size / abi.long_size)
        frames.bytes.size = (size_t)count * abi.long_size;
    return frames;
}

/* A stack that is shorter than its record ends in zero, or on older kernels in all ones. */
static bool next_frame(struct byte_cursor *frames, struct abi abi, uint64_t *address)
{
    uint64_t all_ones = abi.long_size == 8 ? UINT64_MAX : UINT32_MAX;
    *address = cursor_unsigned(frames, abi.long_size);
    return *address != 0 && *address != all_ones;
}

static bool has_stack_plan(const struct event_type *type)
{
    return type->plan->kind == PLAN_KERNEL_STACK || type->plan->kind == PLAN_USER_STACK;
}

struct text event_stack_names(const struct event_type *type, struct bytes payload)
{
    return has_stack_plan(type) && type->plan->stack.frames->kind == FIELD_STRING
               ? field_string(type->plan->stack.frames, payload)
               : TEXT("");
}

size_t event_stack_frames(const struct event_type *type, struct bytes payload, uint64_t *frames,
                          size_t capacity)
{
    if (!has_stack_plan(type) || type->plan->stack.frames->kind == FIELD_STRING)
        return 0;
    struct byte_cursor cursor = open_frames(type->plan, payload, type->abi);
    size_t count = 0;
    for (uint64_t address; count < capacity && next_frame(&cursor, type->abi, &address);)
        frames[count++] = address;
    return count;
}

void stack_print(const struct print_plan *plan, const struct print_input *input, struct buffer *out)
{
    if (plan->stack.frames->kind == FIELD_STRING) {
        for (struct text names = field_string(plan->stack.frames, input->payload); names.size;) {
            struct text name = text_split(&names, ';');
            buffer_printf(out, "\t=> %.*s\n", TEXT_ARGS(name));
        }
        return;
    }
    const struct symbols *symbols = plan->kind == PLAN_KERNEL_STACK ? input->tables.symbols : NULL;
    struct byte_cursor frames = open_frames(plan, input->payload, input->abi);
    for (uint64_t address; next_frame(&frames, input->abi, &address);) {
        buffer_add(out, TEXT("\t=> "));
        pointer_write_address(POINTER_SYMBOL, address, symbols, out);
        buffer_add_char(out, '\n');
    }
}
