"""Writes ftrace text whose lines are well formed and whose story is impossible."""

import random


def ftrace_text(seed, count):
    """Few threads, CPUs and keys, so that the events contradict each other all the time."""
    dice = random.Random(seed)
    cpus, tids = dice.randint(1, 4), [0, *range(7, 7 + dice.randint(1, 5))]
    running = [0] * cpus

    def tid():
        return dice.choice(tids)

    def key():
        return dice.randrange(3)

    def switch():
        prev = actor if dice.random() < 0.8 else tid()
        running[cpu] = tid()
        return (f"sched_switch: prev_comm=t{prev} prev_pid={prev} prev_prio=120 "
                f"prev_state={dice.choice(['R', 'R+', 'S', 'S', 'D', 'X', 'Z'])} ==> "
                f"next_comm=t{running[cpu]} next_pid={running[cpu]} next_prio=120")

    kinds = [
        switch,
        lambda: f"{dice.choice(['sched_waking', 'sched_wakeup', 'sched_wakeup_new'])}: "
                f"comm=t pid={tid()} prio=120 target_cpu=00{dice.randrange(cpus)}",
        lambda: f"sched_migrate_task: comm=t pid={tid()} prio=120 orig_cpu=0 dest_cpu={dice.randrange(cpus)}",
        lambda: f"sched_process_fork: comm=t pid={actor} child_comm=t child_pid={tid()}",
        lambda: f"sched_process_exec: filename=/t pid={tid()} old_pid={tid()}",
        lambda: f"sched_process_{dice.choice(['exit', 'free'])}: comm=t pid={tid()} prio=120",
        lambda: dice.choice([f"irq_handler_entry: irq={key()} name=i", f"irq_handler_exit: irq={key()} ret=handled"]),
        lambda: f"softirq_{dice.choice(['entry', 'exit'])}: vec={key()} [action=TIMER]",
        lambda: dice.choice([f"sys_enter: NR {key()} (0, 0, 0, 0, 0, 0)", f"sys_exit: NR {key()} = 0"]),
        lambda: f"tracing_mark_write: {dice.choice('BECSFI')}|{tid()}|name{key()}|{key()}",
        lambda: f"job_{dice.choice(['begin', 'end'])}: id={key()}",
    ]
    weights = [4 * dice.random(), *(dice.random() ** 3 for _ in kinds[1:])]
    honesty, losses = dice.choice([0.3, 0.9, 1]), dice.choice([0, 0.01, 0.1])
    lines, time = ["# tracer: nop"], 1_000_000
    for _ in range(count):
        time += dice.choice([0, 0, 1, 3, 40, 5000])
        cpu = dice.randrange(cpus)
        actor = running[cpu] if dice.random() < honesty else tid()
        if dice.random() < losses:
            lines.append(f"CPU:{cpu} [LOST 9 EVENTS]")
        (kind,) = dice.choices(kinds, weights)
        lines.append(f"  t{actor}-{actor} [00{cpu}] d..2. {time // 10**6}.{time % 10**6:06}: {kind()}")
    return "\n".join([*lines, ""]).encode()
