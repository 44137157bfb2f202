#include "loaders/perf/call_chain.h"

/* Of Linux 6.19: the user's frames follow in a record of their own, and a cookie stands for them.
 */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

uint64_t context_of_mode(uint16_t misc)
{
    uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode == PERF_RECORD_MISC_KERNEL       ? PERF_CONTEXT_KERNEL
           : mode == PERF_RECORD_MISC_HYPERVISOR ? PERF_CONTEXT_HV
           : mode > PERF_RECORD_MISC_HYPERVISOR  ? PERF_CONTEXT_GUEST
                                                 : PERF_CONTEXT_USER;
}

static void add_frame(struct interpreter *interpreter, uint64_t context, int32_t pid,
                      uint64_t address)
{
    struct buffer *name = &interpreter->name;
    name->size = 0;
    if (context == PERF_CONTEXT_KERNEL)
        symbolizer_name(interpreter->session->symbolizer, KERNEL_PID, address, name);
    else if (context == PERF_CONTEXT_USER && pid >= 0)
        symbolizer_name(interpreter->session->symbolizer, pid, address, name);
    else if (context != PERF_CONTEXT_USER)
        buffer_add_string(name, context == PERF_CONTEXT_HV ? "[hypervisor]" : "[guest]");
    sample_add_frame(&interpreter->thread_records.samples, buffer_text(name));
}

static void note_partial_stacks(struct interpreter *interpreter, const char *detail)
{
    if (!interpreter->has_noted_stacks)
        report_note(interpreter->session->sink, "partial_stacks", detail);
    interpreter->has_noted_stacks = true;
}

/* With --call-graph lbr, the callers in user space are the sources of the branches. */
static bool add_branch_callers(struct interpreter *interpreter, const struct attr *attr,
                               const struct decoded *record)
{
    if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
        return false;
    for (size_t at = 0; at < record->branches.size; at += sizeof(struct perf_branch_entry))
        add_frame(interpreter, PERF_CONTEXT_USER, record->pid,
                  load_u64(record->branches.data + at, interpreter->session->order));
    return record->branches.size > 0;
}

void call_chain_add(struct interpreter *interpreter, const struct attr *attr,
                    const struct decoded *record)
{
    uint64_t context = context_of_mode(record->misc);
    bool has_leaf = false;
    for (size_t at = 0; at < record->frames.size && context != CONTEXT_USER_DEFERRED; at += 8) {
        uint64_t address = load_u64(record->frames.data + at, interpreter->session->order);
        if (address >= PERF_CONTEXT_MAX) {
            context = address;
        } else if (address) {
            add_frame(interpreter, context, record->pid, address);
            has_leaf = true;
            if (context == PERF_CONTEXT_USER && add_branch_callers(interpreter, attr, record))
                break;
        }
    }
    if (!has_leaf && (attr->sample_type & PERF_SAMPLE_IP))
        add_frame(interpreter, context_of_mode(record->misc), record->pid, record->ip);
    if (attr->sample_type & PERF_SAMPLE_STACK_USER)
        note_partial_stacks(interpreter,
                            "ttv does not unwind DWARF recordings, and shows only the leaf and "
                            "the kernel's frames; 'perf script | ttv -' gives the stacks");
    else if (context == CONTEXT_USER_DEFERRED)
        note_partial_stacks(interpreter,
                            "the callers in user space were recorded apart from the samples; "
                            "'perf script | ttv -' gives the stacks");
}
