"""What the kernel's events mean where they say less, or other, than they seem to."""

import struct

from dat_options import with_options
from handwritten import Writer, format_text
from harness import TtvTest

SLICES = "SELECT name, ts / 1000 - 1000000, dur / 1000, incomplete FROM slice ORDER BY ts, depth"
CLONE_PARENT, CLONE_THREAD = 0x8000, 0x10000


def newtask(tid, flags=0, name="app"):
    return f"task_newtask: pid={tid} comm={name} clone_flags={flags:x} oom_score_adj=0"


def rename(old, new):
    return f"task_rename: oldcomm={old} newcomm={new} oom_score_adj=0"


def seen(name, tid):
    return f"sched_waking: comm={name} pid={tid} prio=120 target_cpu=000"


def mark(text):
    return f"tracing_mark_write: {text}"


class EventsTest(TtvTest):
    def trace(self, *events):
        """Each is a tid and a body, a microsecond after the one before, or else a whole line."""
        lines = (event if isinstance(event, str) else f"<...>-{event[0]} [000] ..... 1.{micros:06}: {event[1]}"
                 for micros, event in enumerate(events))
        return self.write("trace.txt", "".join(line + "\n" for line in lines).encode())


class Lives(EventsTest):
    def names(self, tid, *events):
        return self.rows(self.trace(*events), "SELECT ts / 1000 - 1000000, n.name FROM thread_name n "
                                              f"JOIN thread USING (utid) WHERE tid = {tid} ORDER BY ts")

    def test_a_rename_without_a_pid_is_the_writers_unless_something_says_otherwise(self):
        start, clone = (1, seen("app", 7)), (7, newtask(8, CLONE_THREAD))
        own = (7, rename("app", "new"))
        for name, events, expected in (
            ("alone", [own], [(1, "new")]),
            ("twice", [own, (7, rename("new", "newer"))], [(1, "new"), (2, "newer")]),
            ("seen with the old name", [own, (1, seen("app", 7))], []),
            ("it had another name", [(7, rename("worker", "new"))], []),
            ("one old name, given away twice", [own, (7, rename("app", "other"))], []),
            ("after a clone", [clone, own], []),
            ("after a clone, and then seen", [clone, own, (1, seen("new", 7))], [(2, "new")]),
            ("after a clone, by exec",
             [clone, own, (7, "sched_process_exec: filename=/proc/self/exe pid=7 old_pid=7")], [(2, "new")]),
        ):
            with self.subTest(name):
                self.assertEqual(self.names(7, start, *events), [(0, "app"), *expected])

    def test_clone_parent_gives_the_child_its_callers_parent(self):
        trace = self.trace((1, newtask(10)), (10, newtask(11)), (11, newtask(12, CLONE_PARENT)),
                           (12, newtask(13)), (10, newtask(14, CLONE_PARENT)))
        self.assertEqual(self.rows(trace, "SELECT c.pid, p.pid FROM process c LEFT JOIN process p "
                                          "ON p.upid = c.parent_upid WHERE c.pid > 10 ORDER BY c.pid"),
                         [(11, 10), (12, 10), (13, 12), (14, None)])


class Markers(EventsTest):
    def slices(self, *texts):
        return self.rows(self.trace(*((7, mark(text)) for text in texts)), SLICES)

    def test_a_repeated_start_is_ignored_but_those_on_a_named_track_nest(self):
        self.assertEqual(self.slices("S|7|lock|0", "S|7|lock|0", "F|7|lock|0", "S|7|lock|0", "F|7|lock|0"),
                         [("lock", 0, 2, 0), ("lock", 3, 1, 0)])
        self.assertEqual(self.slices("G|7|io|a|0", "G|7|io|b|0", "H|7|io|0", "H|7|io|0"),
                         [("a", 0, 3, 0), ("b", 1, 1, 0)])

    def test_a_start_after_lost_events_is_no_repeat(self):
        trace = self.trace((7, mark("S|7|lock|0")), "CPU:0 [LOST 5 EVENTS]", (7, mark("S|7|lock|0")),
                           (7, mark("F|7|lock|0")))
        self.assertEqual(self.rows(trace, SLICES), [("lock", 0, 3, 1), ("lock", 2, 1, 0)])

    def test_parts_after_the_cookie_are_ignored(self):
        for start, finish, name in (("S|7|get|5|url=a|net", "F|7|get|5||net", "get"),
                                    ("S|7|a|b|-5|9", "F|7|a|b|-5", "a|b"),
                                    ("S|7|get|1f|url=a|net", "F|7|get|1f||net", "get"),
                                    ("S|7|get|key", "F|7|get|key", "get"),
                                    ("G|7|io|get|5|more", "H|7|io|5||more", "get"),
                                    ("G|7|io|404|5", "H|7|io|404|5", "404")):
            with self.subTest(start):
                self.assertEqual(self.slices(start, finish), [(name, 0, 1, 0)])
        self.assertEqual(self.rows(self.trace((7, mark("C|7|queue|3|4|gfx"))),
                                   "SELECT name, value FROM counter JOIN track t ON t.id = track_id"), [("queue", 3)])

    def test_containers_and_init_all_write_pid_1(self):
        trace = self.trace(*((tid, mark(text)) for text in ("S|1|job|0", "C|1|depth|3", "F|1|job|0")
                             for tid in (1, 500, 600)))
        self.assertEqual(self.rows(trace, "SELECT tid, pid FROM thread LEFT JOIN process USING (upid) ORDER BY tid"),
                         [(1, 1), (500, None), (600, None)])
        self.assertEqual(self.rows(trace, SLICES), [("job", start, 6, 0) for start in range(3)])
        self.assertEqual(self.value(trace, "SELECT count(DISTINCT track_id) FROM counter"), 3)


class SystemCalls(EventsTest):
    @staticmethod
    def call(tid, number, *inside, returns_as=None):
        return [(tid, f"sys_enter: NR {number} (0, 0, 0, 0, 0, 0)"), *((tid, event) for event in inside),
                (tid, f"sys_exit: NR {number if returns_as is None else returns_as} = 0")]

    def test_a_32_bit_program_and_its_children_have_their_own_numbers(self):
        for exec_events in ([], ["sched_process_exec: filename=/bin/app pid=7 old_pid=7"]):
            with self.subTest(exec_events):
                trace = self.trace(
                    *self.call(5, 59, "sched_process_exec: filename=/bin/sh pid=5 old_pid=5"),
                    *self.call(7, 322, *exec_events, returns_as=11), *self.call(7, 3), *self.call(7, 59),
                    *self.call(5, 3), *self.call(5, 11), (7, newtask(8)), *self.call(8, 4),
                    *self.call(7, 11, *exec_events, returns_as=59), *self.call(7, 3), *self.call(7, 0x40000000))
                self.assertEqual(
                    self.column(trace, "SELECT substr(name, 5) FROM slice WHERE NOT incomplete ORDER BY ts"),
                    ["execve", "execveat", "read", "oldolduname", "close", "munmap", "write", "execve", "close",
                     "read"])


class GraphWriter(Writer):
    """A call is logged by tid 7, in microseconds after the first second."""

    ENTRY, EXIT = 11, 10

    def metadata(self):
        fields = [("unsigned long func", 8, 8), ("int depth", 16, 4)]
        times = [("unsigned long long calltime", 20, 8), ("unsigned long long rettime", 28, 8)]
        formats = (format_text("funcgraph_entry", self.ENTRY, fields).replace(b'""', b'"%ps", (void *)REC->func'),
                   format_text("funcgraph_exit", self.EXIT, fields + times))
        return (super().metadata()[0],
                self.pack("I", 1) + b"ftrace\0" + self.pack("I", 2) + b"".join(map(self.sized, formats)))

    def pages(self, records, clock_offset=0):
        """Each record is a time, an address, a depth and, in an exit, a calltime."""
        pages = []
        for micros, address, depth, *calltime in records:
            body = self.pack("HBBiQi", self.EXIT if calltime else self.ENTRY, 0, 0, 7, address, depth)
            body += b"".join(self.pack("Q", 10**9 + 1000 * time + clock_offset)
                             for time in (*calltime, micros) if calltime)
            pages.append(self.page([self.header(len(body) // 4, 0) + body], 10**9 + 1000 * micros))
        return pages

    def trace(self, pages, kallsyms, *options, instance=None):
        data = bytes(self.file([pages]))
        options = [(19, self.pack("Q", len(data))), *options]
        data += self.section(19, self.pack("I", len(kallsyms)) + kallsyms.encode())
        if instance:
            name, body = instance[0], b"".join(instance[1])
            gap = bytes(-(len(data) + 16) % self.page_size)
            options.append((3, self.pack("Q", len(data)) + name + b"\0local\0" + struct.pack(
                "<IIIQQ", self.page_size, 1, 0, len(data) + 16 + len(gap), len(body))))
            data += self.section(3, gap + body)
        return with_options(data, *options)


KERNEL, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0100000
OUTER, INNER, SLEEP = KERNEL + 0x100, KERNEL + 0x200, KERNEL + 0x300
KALLSYMS = (f"{KERNEL:x} T _text\n{OUTER:x} T outer\n{INNER:x} T inner\n{SLEEP:x} T schedule\n"
            f"{MODULE - 0x8000:x} d table\t[disk]\n{MODULE + 0x10:x} t submit\t[disk]\n"
            f"{MODULE + 0x4000:x} t receive\t[net]\n")


class FunctionGraph(TtvTest):
    def test_calls_without_sleep_time_start_at_their_entries(self):
        for slept, clock_offset in ((3, 0), (5000, 0), (5000, 7 * 10**9)):
            with self.subTest(slept=slept, clock_offset=clock_offset):
                writer = GraphWriter()
                pages = writer.pages([(1, OUTER, 0), (2, INNER, 1), (3, INNER, 1, 2), (4, SLEEP, 1),
                                      (5 + slept, SLEEP, 1, 4 + slept), (6 + slept, OUTER, 0, 1 + slept)], clock_offset)
                trace = self.write("trace.dat", writer.trace(pages, KALLSYMS))
                self.assertEqual(self.rows(trace, SLICES),
                                 [("outer", 1, 5 + slept, 0), ("inner", 2, 1, 0), ("schedule", 4, 1 + slept, 0)])

    def test_an_exit_that_is_logged_late_is_no_sleep(self):
        writer = GraphWriter()
        pages = writer.pages([(1, OUTER, 0), (100, OUTER, 0, 91)], clock_offset=-90_000)
        self.assertEqual(self.column(self.write("trace.dat", writer.trace(pages, KALLSYMS)), "SELECT dur FROM slice"),
                         [9000])

    def test_a_persistent_buffer_has_the_addresses_of_the_last_boot(self):
        def calls(start, *addresses):
            return writer.pages([record for at, address in enumerate(addresses)
                                 for record in ((start + 2 * at, address, 0),
                                                (start + 2 * at + 1, address, 0, start + 2 * at))])

        writer, old_module = GraphWriter(), MODULE + 0x700000
        for info, expected in (
            (f"{KERNEL + 0x100:x}\t[kernel]\n{old_module:x}\tdisk\n", ["outer", "submit", hex(MODULE + 0x4000)]),
            ("text delta:\t-256\ndata delta:\t-256\n", ["outer", hex(old_module + 0x10), hex(MODULE + 0x4000)]),
            ("# Current\n", ["inner", hex(old_module + 0x10), "receive"]),
        ):
            with self.subTest(info):
                trace = self.write("trace.dat", writer.trace(
                    calls(20, INNER), KALLSYMS, (24, f"kept:{info}\0".encode()),
                    instance=(b"kept", calls(1, INNER, old_module + 0x10, MODULE + 0x4000))))
                for query in ("SELECT name FROM slice ORDER BY ts",
                              "SELECT text FROM event WHERE name = 'funcgraph_entry' ORDER BY ts"):
                    self.assertEqual(self.column(trace, query), [*expected, "inner"])
