"""What LTTng's events mean: scheduling, threads, system calls, interrupts and function calls."""

from ctf import event, metadata, packet, recording, write_trace
from harness import TRACES, TtvTest, tool

KERNEL_EVENTS = {
    "sched_switch": ("char _prev_comm[16]; i32 _prev_tid, _prev_prio; i64 _prev_state;"
                     "char _next_comm[16]; i32 _next_tid, _next_prio;", "16siiq16sii"),
    "sched_waking": ("char _comm[16]; i32 _tid;", "16si"),
    "sched_process_fork": ("i32 _parent_tid, _parent_pid; char _child_comm[16]; i32 _child_tid;"
                           "u8 __vtids_length; i32 _vtids[__vtids_length]; i32 _child_pid;",
                           "ii16siB2ii"),
    "lttng_statedump_process_state": ("i32 _tid, _pid, _ppid; char _name[16];", "iii16s"),
    "lttng_statedump_process_user_ns": ("i32 _tid; u32 _vuid;", "iI"),
    "syscall_entry_read": ("u32 _fd;", "I"),
    "syscall_exit_read": ("i64 _ret;", "q"),
    "syscall_exit_write": ("i64 _ret;", "q"),
    "sys_open": ("", ""),
    "exit_syscall": ("", ""),
    "irq_softirq_entry": ("u32 _vec;", "I"),
    "irq_softirq_exit": ("u32 _vec;", "I"),
    "x86_irq_vectors_local_timer_entry": ("u32 _vector;", "I"),
    "x86_irq_vectors_local_timer_exit": ("u32 _vector;", "I"),
    "power_cpu_frequency": ("u32 _state, _cpu_id;", "II"),
    "workqueue_execute_start": ("u64 _work, _function;", "QQ"),
    "workqueue_execute_end": ("u64 _work;", "Q"),
}


def switch(time, old, state, new):
    return time, "sched_switch", b"t%d" % old, old, 20, state, b"t%d" % new, new, -51


def kernel_trace(folder, *events):
    """Each event is its time, its name and its values, on CPU 0 and without contexts."""
    names = list(KERNEL_EVENTS)
    stream = [event(names.index(name), time, KERNEL_EVENTS[name][1], *values)
              for time, name, *values in events]
    text = metadata({name: fields for name, (fields, _) in KERNEL_EVENTS.items()}, "lttng-modules")
    return write_trace(folder, text, kernel_0=packet(stream, 0, 1000))


class Kernel(TtvTest):
    def test_events_without_contexts_feed_the_trackers(self):
        trace = kernel_trace(
            self.folder / "t",
            (10, "syscall_entry_read", 3), switch(20, 7, 2, 8),
            (30, "irq_softirq_entry", 3), (31, "sched_waking", b"t7", 7), (32, "irq_softirq_exit", 3),
            (40, "sys_open"), (45, "exit_syscall"), (46, "syscall_entry_read", 4),
            (47, "syscall_exit_write", 0), (48, "power_cpu_frequency", 800_000, 0),
            switch(50, 8, 1, 7), (60, "syscall_exit_read", 99), (61, "sched_waking", b"t8", 8),
            (70, "x86_irq_vectors_local_timer_entry", 236),
            (72, "x86_irq_vectors_local_timer_exit", 236), switch(80, 7, 256, 8))
        self.assertEqual(self.rows(trace, """
            SELECT s.name, ts, dur, incomplete, tid FROM slice s JOIN track t ON t.id = track_id
            LEFT JOIN thread USING (utid) ORDER BY ts"""),
            [("sys_read", 10, 50, 0, 7), ("NET_RX", 30, 2, 0, None), ("sys_open", 40, 5, 0, 8),
             ("sys_read", 46, 0, 1, 8), ("sys_write", 47, 0, 1, 8),
             ("IRQ (local_timer)", 70, 2, 0, None)])
        self.assertEqual(self.rows(trace, """SELECT ts, tid, end_state, priority FROM sched
                                             JOIN thread USING (utid) ORDER BY ts LIMIT 3"""),
                         [(10, 7, "D", 120), (20, 8, "S", 49), (50, 7, "R+", 49)])
        self.assertEqual(self.rows(trace, """
            SELECT ts, waker_context, (SELECT tid FROM thread WHERE utid = waker_utid)
            FROM thread_state WHERE waker_context NOT NULL ORDER BY ts"""),
            [(31, "softirq", None), (61, "task", 7)])
        self.assertEqual(self.row(trace, """SELECT text, (SELECT value FROM counter) FROM event
                                            WHERE name = 'sched_switch' LIMIT 1"""),
                         ("prev_comm=t7 prev_tid=7 prev_prio=20 prev_state=D next_comm=t8 next_tid=8 "
                          "next_prio=-51", 800_000))

    def test_the_state_dump_and_forks_make_processes_that_a_container_joins(self):
        kernel_trace(
            self.folder / "t/kernel",
            (1, "lttng_statedump_process_state", 7, 7, 1, b"t7"),
            (2, "lttng_statedump_process_state", 9, 7, 1, b"helper"),
            (3, "lttng_statedump_process_user_ns", 7, 1000),
            (4, "sched_process_fork", 7, 7, b"t7", 20, 2, 20, 20, 7),
            (5, "sched_process_fork", 7, 7, b"t7", 21, 2, 21, 1, 21), switch(10, 7, 1, 21),
            switch(30, 21, 1, 20))
        write_trace(self.folder / "t/ust", metadata({"app:hello": ""}, context="i32 _vtid, _vpid;"),
                    app_0=packet([event(0, 15, "ii", 1, 1)], 0, 20, discarded=5))
        self.assertEqual(self.rows("t", """
            SELECT tid, t.name, pid, uid, (SELECT pid FROM process WHERE upid = p.parent_upid)
            FROM thread t JOIN process p USING (upid) ORDER BY tid"""),
            [(7, "t7", 7, 1000, 1), (9, "helper", 7, 1000, 1), (20, "t20", 7, 1000, 1),
             (21, "t21", 21, None, 7)])
        self.assertEqual(self.row("t", """
            SELECT tid, dur, incomplete FROM event JOIN sched USING (utid) JOIN thread USING (utid)
            WHERE event.name = 'app:hello'"""), (21, 20, 0), "a program's loss is not the kernel's")

    def test_kallsyms_names_work_items(self):
        trace = kernel_trace(self.folder / "t", (1, "workqueue_execute_start", 1, 0xFFFFFFFF81000010),
                             (2, "workqueue_execute_end", 1), switch(3, 7, 1, 8))
        symbols = self.write("kallsyms", b"ffffffff81000010 t flush_it\nffffffff81000100 t other\n")
        self.assertEqual(self.value([trace, "--kallsyms", symbols], "SELECT name FROM slice"),
                         "flush_it")

    def test_a_recording_without_contexts(self):
        trace, facts = recording("kernel-nocontext")
        self.assertEqual(dict(self.rows(trace, """SELECT name, count(*) FROM event
                                                  WHERE utid NOT NULL GROUP BY name""")),
                         facts["events_by_name"])
        self.assertCountEqual(
            self.rows(trace, """SELECT t.name, pid, tid FROM thread t JOIN process USING (upid)
                                WHERE t.name GLOB '???-[01]'"""),
            [(each["thread"], each["pid"], each["tid"]) for each in facts["planted"]["threads"]])


class FunctionCalls(TtvTest):
    def test_calls_are_named_by_the_binary_with_their_build_id(self):
        trace, facts = recording("ust-cyg")
        query = "SELECT name, count(*), sum(dur) FROM slice WHERE NOT incomplete GROUP BY name"
        rows = self.rows([trace, "--binary", TRACES / "ctf/ust-cyg.camera-cyg.zst"], query)
        self.assertEqual({name: (calls, total) for name, calls, total in rows},
                         {name: (each["calls"], each["sum_ns"])
                          for name, each in facts["functions"].items()})
        for name, _, _ in self.rows(trace, query):
            self.assertRegex(name, r"^camera-cyg\+0x")

    def test_a_binary_that_comes_later_names_the_calls(self):
        (self.folder / "root").mkdir()
        trace, facts = recording("ust-cyg")
        opened, query = [trace, "--symfs", "root"], "SELECT DISTINCT name FROM slice WHERE NOT incomplete"
        missing = self.value(opened, "SELECT detail FROM problem WHERE kind = 'missing_symbols'")
        binary = self.folder / f"root{missing.split()[3]}"
        binary.parent.mkdir(parents=True, exist_ok=True)
        binary.write_bytes(tool("zstd", "-dc", TRACES / "ctf/ust-cyg.camera-cyg.zst"))
        self.assertCountEqual(self.column(opened, query), facts["functions"])

    def test_the_fast_variant_and_a_call_that_is_open_at_a_gap(self):
        text = metadata({"lttng_ust_cyg_profile_fast:func_entry": "u64 _addr;",
                         "lttng_ust_cyg_profile_fast:func_exit": ""}, context="i32 _vtid;")
        first = [event(0, 1, "iQ", 5, 0xA), event(0, 2, "iQ", 5, 0xB), event(1, 4, "i", 5)]
        write_trace(self.folder / "t", text, ch_0=packet(first, 0, 10, discarded=3, padding=20)
                    + packet([event(1, 12, "i", 5)], 10, 20, sequence=1, discarded=3))
        self.assertEqual(self.rows("t", "SELECT name, ts, dur, depth, incomplete FROM slice ORDER BY ts"),
                         [("0xa", 1, 3, 0, 1), ("0xb", 2, 2, 1, 0)])
