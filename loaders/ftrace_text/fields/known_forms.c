#include "loaders/ftrace_text/fields/known_forms.h"

#include "base/memory.h"

/* clang-format off */
#define TASK "comm={comm:s} pid={pid} prio={prio}"
/* The kernel's forms, then those of libtraceevent's plugin. */
#define WAKEUP(name) \
    {"sched", name, TASK " target_cpu={target_cpu:3}"}, \
    {"sched", name, "{comm:s}:{pid} [{prio}] CPU:{target_cpu:3}"}, \
    {"sched", name, TASK " success={success} target_cpu={target_cpu:3}"}, \
    {"sched", name, "{comm:s}:{pid} [{prio}] success={success} CPU:{target_cpu:3}"}, \
    {"sched", name, "{comm:s}:{pid} [{prio}]<CANT FIND FIELD success> CPU:{target_cpu:3}"}
/* The kernel hashes a pointer, and the tools print it as it is. */
#define WORK(name, before, after) \
    {"workqueue", name, "work struct" before "0x{work:x}" after}, \
    {"workqueue", name, "work struct" before "{work:p}" after}
#define EXECUTE(name) \
    WORK(name, " ", ": function {function:f} [{module:s}]"), \
    WORK(name, " ", ": function {function:s}")
#define SOFTIRQ(name) {"irq", name, "vec={vec:v} [action={vec:=}]"}
#define LATENCY(name, sign, tool_sign) \
    {"ftrace", name, "{prev_pid}:{prev_prio}:{prev_state:s} " sign \
                     " [{next_cpu:3}] {next_pid}:{next_prio}:{next_state:s} {next_comm:s}"}, \
    {"ftrace", name, "{prev_pid}:{prev_prio}:{prev_state}  " tool_sign \
                     " {next_pid}:{next_prio}:{next_state} [{next_cpu:3}]"}
#define RETURN "<-- {func:y} ({depth}) (start: {calltime:x}  end: {rettime:x}) over: {overrun}"

const struct known_form known_forms[] = {
    {"sched", "sched_switch",
     "prev_comm={prev_comm:s} prev_pid={prev_pid} prev_prio={prev_prio} prev_state={prev_state:S}"
     " ==> next_comm={next_comm:s} next_pid={next_pid} next_prio={next_prio}"},
    {"sched", "sched_switch",
     "{prev_comm:s}:{prev_pid} [{prev_prio}] {prev_state:P}"
     " ==> {next_comm:s}:{next_pid} [{next_prio}]"},
    WAKEUP("sched_waking"),
    WAKEUP("sched_wakeup"),
    WAKEUP("sched_wakeup_new"),
    {"sched", "sched_migrate_task", TASK " orig_cpu={orig_cpu} dest_cpu={dest_cpu}"},
    {"sched", "sched_stat_runtime", "comm={comm:s} pid={pid} runtime={runtime:l} [ns]"},
    {"sched", "sched_stat_runtime",
     "comm={comm:s} pid={pid} runtime={runtime:l} [ns] vruntime={vruntime:l} [ns]"},
    {"sched", "sched_process_fork",
     "comm={parent_comm:s} pid={parent_pid} child_comm={child_comm:s} child_pid={child_pid}"},
    {"sched", "sched_process_exec", "filename={filename:f} pid={pid} old_pid={old_pid}"},
    {"sched", "sched_process_exit", TASK},
    {"sched", "sched_process_exit", TASK " group_dead={group_dead:s}"},
    {"task", "task_newtask",
     "pid={pid} comm={comm:s} clone_flags={clone_flags:x} oom_score_adj={oom_score_adj}"},
    {"task", "task_rename",
     "pid={pid} oldcomm={oldcomm:s} newcomm={newcomm:s} oom_score_adj={oom_score_adj}"},
    {"task", "task_rename",
     "oldcomm={oldcomm:s} newcomm={newcomm:s} oom_score_adj={oom_score_adj}"},

    {"irq", "irq_handler_entry", "irq={irq} name={name:s}"},
    {"irq", "irq_handler_exit", "irq={irq} ret={ret:h}"},
    SOFTIRQ("softirq_raise"),
    SOFTIRQ("softirq_entry"),
    SOFTIRQ("softirq_exit"),
    {"irq_vectors", "vector", "vector={vector}"},
    {"ipi", "ipi_entry", "({reason:s})"},
    {"ipi", "ipi_exit", "({reason:s})"},
    {"power", "cpu_idle", "state={state:u} cpu_id={cpu_id:u}"},
    {"power", "cpu_frequency", "state={state:u} cpu_id={cpu_id:u}"},
    {"raw_syscalls", "sys_enter", "NR {id:l} ({args:a})"},
    {"raw_syscalls", "sys_enter", "id={id:l} args={args:a}"},
    {"raw_syscalls", "sys_exit", "NR {id:l} = {ret:l}"},

    EXECUTE("workqueue_execute_start"),
    EXECUTE("workqueue_execute_end"),
    WORK("workqueue_execute_end", " ", ""),
    WORK("workqueue_activate_work", " ", ""),
    WORK("workqueue_activate_work", " ", " function={function:s}"),
    WORK("workqueue_queue_work", "=",
         " function={function:f} workqueue={workqueue:s} req_cpu={req_cpu} cpu={cpu}"),

    {"ftrace", "print", "ip={ip:y} buf={buf:s}"},
    {"ftrace", "print", "{ip:y}: {buf:s}"},
    {"ftrace", "print", "{ip:f}: {buf:s}"},
    {"ftrace", "function", "{ip:y} <-{parent_ip:y}"},
    {"ftrace", "function", "{ip:y} <-- {parent_ip:y}"},
    {"ftrace", "function", "{ip:y}"},
    {"ftrace", "function", "{ip:y}({args:f}) <-- {parent_ip:y}"},
    {"ftrace", "function", "{ip:y}({args:f}) <-{parent_ip:y}"},
    {"ftrace", "function", "{ip:y}({args:s})"},
    {"ftrace", "function", "ip={ip:y} parent_ip={parent_ip:y}"},
    {"ftrace", "function", "ip={ip:y} parent_ip={parent_ip:y} args={args:s}"},
    {"ftrace", "function", "ip={ip:y} parent_ip={parent_ip:y} args="},
    {"ftrace", "func_repeats", "{ip:y} <-{parent_ip:y} (repeats: {count}, last_ts:{last_ts:s})"},
    {"ftrace", "func_repeats", "{ip:y} (repeats: {count}, last_ts:{last_ts:s})"},
    {"ftrace", "func_repeats", "{ip:y} <-{parent_ip:y}\t(repeats:{count}  delta: -{delta:l})"},
    {"ftrace", "func_repeats", "ip={ip:y} parent_ip={parent_ip:y} count={count}"},
    {"ftrace", "funcgraph_entry", "--> {func:y} ({depth})"},
    {"ftrace", "funcgraph_entry", "func=0x{func:x} depth={depth}"},
    {"ftrace", "fgraph_retaddr_entry", "--> {func:y} ({depth}) <- {retaddr:y}"},
    {"ftrace", "funcgraph_exit", RETURN},
    {"ftrace", "funcgraph_exit", RETURN " retval: {retval:x}"},
    {"ftrace", "funcgraph_exit", "func=0x{func:x} calltime=0x{calltime:x} rettime=0x{rettime:x}"
                                 " overrun=0x{overrun:x} depth={depth}"},
    LATENCY("context_switch", "==>", "==>"),
    LATENCY("wakeup", "  +", "==+"),
};
/* clang-format on */

const size_t known_form_count = COUNT_OF(known_forms);
