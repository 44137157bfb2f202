"""ftrace's text: each way to print it, and each way to save it, gives the same trace."""

import fcntl
import os
import re
import struct
import zlib

from dat_options import with_options
from harness import I386_LOST, PID_REUSE, S390X_FUNCGRAPH, S390X_SCHED, TRACES, TWO_EVENTS, TtvTest, tool

EVENTS = "SELECT ts, cpu, tid, e.name, flags, text FROM event e JOIN thread USING (utid) ORDER BY id"
NAMES = "SELECT name FROM event ORDER BY id"
PROBLEMS = "SELECT kind, count FROM problem"
CALLS = """SELECT tid, s.name, depth, dur, incomplete FROM slice s JOIN track k ON k.id = track_id
           JOIN thread USING (utid) ORDER BY ts, depth"""


def line(micros, body, task="app-7", cpu=0):
    name, _, tid = task.rpartition("-")
    return f"{name:>16}-{tid:<7} [{cpu:03}] ..... {1 + micros / 1e6:12.6f}: {body}\n"


def switch(prev, prev_pid, next, next_pid):
    return (f"sched_switch: prev_comm={prev} prev_pid={prev_pid} prev_prio=120 prev_state=S ==> "
            f"next_comm={next} next_pid={next_pid} next_prio=120")


LINES = [line(1, switch("sh", 5, "app", 7), "sh-5"), line(2, "tracing_mark_write: B|7|draw"),
         line(5, "tracing_mark_write: E|7"), line(9, switch("app", 7, "sh", 5))]
CLEAN = "# tracer: nop\n#\n" + "".join(LINES)


class TextTest(TtvTest):
    def trace(self, *parts):
        return self.write("trace.txt", "".join(parts).encode())


class Columns(TextTest):
    def test_every_option_of_the_columns(self):
        for columns, expected in {
            "  app-7   [002] d.h2.  5.000010:": (5000010000, "d.h2.", None),
            "  app-7   [002] dNs1  5.000010:": (5000010000, "dNs1.", None),
            "  app-7   [002] d..h1..  5.000010:": (5000010000, "d.h1.", None),
            "  app-7   [002]  5.000010123:": (5000010123, ".....", None),
            "  app-7  (    6) [002] .....  5.000010:": (5000010000, ".....", 6),
            "  app-7  (-------) [002]  5.000010:": (5000010000, ".....", None),
            "  app-7     2d.s1.   35us+:": (35000, "d.s1.", None),
            "  app-7   [002] .....     123456:": (123456, ".....", None),
            "  app  7   2 9 00000001 00000027 [004c4b4a] 24.845ms (+0.005ms):": (5000010000, "d.h1.", None),
        }.items():
            with self.subTest(columns):
                self.assertEqual(
                    self.row(self.trace(columns, " tick: n=3\n"),
                             "SELECT t.name, tid, cpu, field(id, 'n'), ts, flags, pid FROM event "
                             "JOIN thread t USING (utid) LEFT JOIN process USING (upid)"),
                    ("app", 7, 2, 3, *expected))

    def test_names_may_look_like_columns_and_fields(self):
        names = ["a b-1 [2]", "x-1", "(sd-pam)", "# hash", "a prev_pid=9", "a|b", "é: ü"]
        trace = self.trace(*(line(n, switch(name, 10 + n, "next", 11 + n), f"{name}-{10 + n}")
                             for n, name in enumerate(names)))
        self.assertEqual(
            self.rows(trace, "SELECT tid, field(id, 'prev_pid'), field(id, 'prev_comm') FROM event "
                             "JOIN thread USING (utid) ORDER BY id"),
            [(10 + n, 10 + n, name) for n, name in enumerate(names)])

    def test_bodies_become_fields_and_keep_their_text(self):
        bodies = {
            "kmalloc: ptr=0xff00 bytes=-64 node=a b": ("kmalloc", "bytes", -64),
            "block_rq_issue: 8,0 W 4096 () 12 + 8 [dd]": ("block_rq_issue", "text", "8,0 W 4096 () 12 + 8 [dd]"),
            "probe: (vfs_read+0x0/0x160) size=12": ("probe", "size", 12),
            "sys_read(fd: 3, buf: 7ffc, count: 0x10)": ("sys_enter_read", "count", 16),
            "sys_read -> 0xfffffffffffffff5": ("sys_exit_read", "ret", -11),
            "mutex_lock <-pipe_read": ("function", "parent_ip", "pipe_read"),
            "sched_waking: a:b:9 [98] CPU:003": ("sched_waking", "comm", "a:b"),
            "<stack trace>\n => schedule+0x5/0x10\n => do_idle": ("kernel_stack", "caller", "schedule;do_idle"),
            "<user stack trace>\n => /usr/bin/my app[+0x1a2b]\n =>  <00007f00>\n => ??":
                ("user_stack", "caller", "/usr/bin/my app[+0x1a2b];0x7f00;??"),
            "#1     inner/outer(us):   12/14    ts:1.000000002 count:3": ("hwlat", "outer_duration", 14),
            "#12    context    irq timer_latency      932 ns": ("timerlat", "timer_latency", 932),
            "1000000        190  99.98100       9     18      0   1007     18      1": ("osnoise", "irq_count", 1007),
            "# 7 buf: 01 ff": ("raw_data", "id", 7),
        }
        trace = self.trace(*(line(n, body) for n, body in enumerate(bodies)))
        fields = " ".join(f"WHEN {n} THEN field(id, '{field}')" for n, (_, field, _) in enumerate(bodies.values()))
        self.assertEqual(self.rows(trace, f"SELECT name, CASE id {fields} END FROM event"),
                         [(name, value) for name, _, value in bodies.values()])
        self.assertEqual(self.column(trace, "SELECT text FROM event LIMIT 3"),
                         [body.partition(": ")[2] for body in bodies][:3])
        self.assertEqual(self.rows(trace, PROBLEMS), [])


class Reports(TextTest):
    def report(self, recording, *options):
        return self.write("report.txt", tool("trace-cmd", "report", "-t", *options, recording))

    def assert_same(self, text, recording, *queries):
        for query in queries:
            rows = self.rows(recording, query)
            self.assertTrue(rows, query)
            self.assert_same_rows(self.rows(text, query), rows)

    def test_scheduling_and_interrupts(self):
        for options in (["-l"], ["-N"]):
            self.assert_same(
                self.report(S390X_SCHED, *options), S390X_SCHED,
                "SELECT name, count(*), sum(ts), sum(cpu) FROM event GROUP BY name",
                "SELECT ts, dur, cpu, tid, priority FROM sched JOIN thread USING (utid) ORDER BY ts, cpu",
                "SELECT ts, dur, s.name FROM slice s JOIN track k ON k.id = track_id "
                "WHERE type IN ('irq', 'softirq', 'workqueue') ORDER BY 1, 2, 3")

    def test_lives_of_threads(self):
        self.assert_same(self.report(PID_REUSE), PID_REUSE,
                         "SELECT tid, start_ts, end_ts, name FROM thread WHERE start_ts ORDER BY start_ts")

    def test_lost_events(self):
        self.assert_same(self.report(I386_LOST), I386_LOST,
                         "SELECT cpu, count FROM problem WHERE kind = 'lost_events' ORDER BY 1, 2")

    def test_function_graph(self):
        self.assert_same(self.report(S390X_FUNCGRAPH), S390X_FUNCGRAPH,
                         "SELECT name, count(*), sum(dur) FROM slice WHERE NOT incomplete AND dur < 999999 "
                         "AND name LIKE 'vfs%' GROUP BY name")

    def test_instances_are_buffers_that_share_a_switch(self):
        trace = self.trace("cpus=1\n", *(prefix + text for text in LINES[::3] for prefix in ("", "second: ")))
        self.assertEqual(self.value(trace, "SELECT count(*) FROM event"), 4)
        self.assertEqual(self.rows(trace, "SELECT dur FROM sched WHERE NOT incomplete"), [(8000,)])


class FunctionGraph(TextTest):
    def test_following_fits_calls_into_their_callers_wherever_a_read_ends(self):
        # Rounded as printed, each callee would outlast its caller. Most reads end in the padding.
        call = ("1.{0:05}0 | 0) sh-5 |          | outer() {{\n"
                "1.{0:05}1 | 0) sh-5 | 0.900 us |   inner();\n"
                "1.{0:05}2 | 0) sh-5 | 1.500 us | }}" + " " * 2000 + "\n")
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 19)
        os.set_blocking(writing, False)
        os.write(writing, "".join(map(call.format, range(200))).encode())
        os.close(writing)
        query = "sql SELECT count(*) || ' inside' FROM slice WHERE depth = 1 AND ts % 10000 + dur = 1500"
        self.assertIn("200 inside", self.ttv("render", "--follow", "-", "-c", query, stdin=reading).stdout)

    GRAPH = [(0, "", "vfs_read() {"), (1, "0.250 us", "  rw_verify_area();"),
             (2, "", "  pipe_read [pipes](file=0x1) {"), (3, "", "    /* hello */"),
             (14, "+ 12.000 us", "  } /* pipe_read ret=0x5 */"), (1500, "# 1500.125 us", "}")]

    def test_every_option_of_the_columns(self):
        for columns in ("{time} |  1)  app-7  | {dur:12} |  ", "{time} |  1)  app-7  |  d..1. | {dur:12} |  ",
                        " 1)  app-7  | {dur:12} |  ", "  app-7  | {dur:12} |  ",
                        "{micros:9} us |  1)  app-7  |  d..1. | {dur:12} |  "):
            with self.subTest(columns):
                trace = self.trace(*(
                    columns.format(time=f"{5 + micros / 1e6:12.6f}", micros=micros, dur=dur) + call + "\n" * (call != "}")
                    for micros, dur, call in self.GRAPH))
                self.assertEqual(self.rows(trace, CALLS), [
                    (7, "vfs_read", 0, 1500125, 0), (7, "rw_verify_area", 1, 250, 0), (7, "pipe_read", 1, 12000, 0)])
                self.assertEqual(self.rows(trace, PROBLEMS),
                                 [] if columns.startswith("{") else [("made_up_times", 1)])

    def test_switches_tell_whose_calls_they_are(self):
        def switched(before, after):
            return f" ------\n 0)  {before}  =>  {after}\n ------\n\n".replace("------", "-" * 42)
        trace = self.trace("# tracer: function_graph\n 0)               |  schedule() {\n",
                           switched("app-7", "sh-5"), " 0)   2.000 us    |  other();\n",
                           switched("sh-5", "app-7"), " 0)   9.000 us    |  }\n 0)               |  open() {\n")
        self.assertCountEqual([(tid, name, incomplete or dur) for tid, name, _, dur, incomplete in self.rows(trace, CALLS)],
                              [(7, "schedule", 9000), (5, "other", 2000), (7, "open", 1)])


# One CPU, and every section empty.
V6_HEAD = (b"\x17\x08\x44tracing6\0" + struct.pack("<BBI", 0, 8, 4096) + b"header_page\0" + bytes(8) +
           b"header_event\0" + bytes(8 + 4 * 4 + 8) + struct.pack("<I", 1))


def with_text(recording, flags, body):
    """With a section BUFFER TEXT, and the option that points at it."""
    data = recording.read_bytes()
    return with_options(data + struct.pack("<HHIQ", 22, flags, 0, len(body)) + body,
                        (22, struct.pack("<Q", len(data)) + b"\0local\0"))


class Latency(TextTest):
    def test_as_text_and_inside_a_trace_dat(self):
        text = tool("zstd", "-dc", TRACES / "wakeup-rt.txt.zst")
        times = [int(time) for time in re.findall(rb"(?m)^ *\S.*-\d+ +\d\S+ +(\d+)us.?: ", text)]
        self.assertGreater(len(times), 10)
        packed = tool("zstd", input=text)
        for name, data, others in (
            ("text", text, 0), ("version 6", V6_HEAD + b"latency  \0" + text, 0),
            ("beside pages", with_text(TWO_EVENTS, 0, text), 2),
            ("in chunks", with_text(PID_REUSE, 1, struct.pack("<III", 1, len(packed), len(text)) + packed), 1870),
        ):
            with self.subTest(name):
                trace = self.write("latency", data)
                found = self.column(trace, "SELECT ts / 1000 FROM event")
                self.assertEqual((found[:len(times)], len(found)), (times, len(times) + others))
                self.ttv("check", trace)

    def test_each_buffer_of_a_trace_dat_has_its_own_text(self):
        texts = {name: b"# tracer: irqsoff\n  app-%d  0d..1.  %dus : lock <-caller\n" % (tid, tid)
                 for tid, name in enumerate((b"", b"second", b"third"), 1)}
        data, options = TWO_EVENTS.read_bytes(), []
        for name, text in texts.items():
            options.append((22, struct.pack("<Q", len(data)) + name + b"\0local\0"))
            data += struct.pack("<HHIQ", 22, 0, 0, len(text)) + text
        trace = self.write("three.dat", with_options(data, *options))
        self.assertEqual(self.column(trace, "SELECT ts FROM event WHERE ts < 9000"), [1000, 2000, 3000])
        self.assertRegex(self.ttv("info", trace).stdout, "buffer +second\nbuffer +third")
        self.assertEqual(self.rows(trace, PROBLEMS), [])

    def test_unnamed_lines_are_a_wakeup_and_a_switch(self):
        trace = self.trace("  <idle>-0   1dNh4.    1us+:        0:120:R   + [001]     22:  0:R migration/1\n",
                           "  <idle>-0   1d..3.   40us :        0:120:R ==> [001]     22:  0:R migration/1\n")
        self.assertEqual(self.rows(trace, "SELECT name, field(id, 'next_pid') FROM event"),
                         [("wakeup", 22), ("context_switch", 22)])


class Saved(TextTest):
    PAGE = ('<!DOCTYPE html>\n<html><title>Android System Trace</title>\n<script>viewer();</script>\n{}\n</html>')
    BLOCK = '  <script class="trace-data" type="application/text">\n{}  </script>\n'

    def test_each_wrapping_gives_the_clean_files_events(self):
        packed = b"capturing trace... done\nTRACE:\n" + zlib.compress(CLEAN.encode(), 0)
        escaped = CLEAN.replace("\n", "\\n\\\n")
        own = '{"traceEvents": [], "metadata": {"clock-domain": "SYSTRACE"}}'
        expected = self.rows(self.trace(CLEAN), EVENTS)
        self.assertEqual(len(expected), 4)
        for name, data in {
            "CRLF and a BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "blank lines": CLEAN.replace("\n", " \n\n"),
            "prompts": f"My trace\nroot@board:~# cat trace\n{CLEAN}^C\nroot@board:~# ",
            "commands": f"{CLEAN}root@board:~# echo 0 > tracing_on\n[me@board ~]$ exit\n",
            "Markdown": f"```text\n{CLEAN}```\n",
            "no header": "".join(LINES),
            "tabs": "".join("\t" + text.lstrip() for text in LINES),
            "atrace": "capturing trace... done\nTRACE:\n" + CLEAN,
            "atrace -z": packed,
            "atrace -z through a terminal": packed.replace(b"\n", b"\r\n"),
            "escaped": escaped,
            "page": self.PAGE.format(self.BLOCK.format(CLEAN) + self.BLOCK.format(own)),
            "old page": self.PAGE.format(f'<script>\nvar linuxPerfData = "\\\n{escaped}";\n</script>'),
        }.items():
            with self.subTest(name):
                trace = self.write("saved", data if isinstance(data, bytes) else data.encode())
                self.assertEqual(self.rows(trace, EVENTS) + self.rows(trace, PROBLEMS), expected)

    def test_a_pages_process_dump_names_processes(self):
        dump = ("PROCESS DUMP\nUSER  PID  PPID VSZ RSS WCHAN PC S NAME  COMM\n"
                "u0_a1   6     1 100 100 poll   0 S com.example.app app_process64\n"
                "USER  PID  TID CMD\nu0_a1   6    7 app\nu0_a1   6    8 Render Thread\n")
        trace = self.trace(self.PAGE.format(self.BLOCK.format(dump) + self.BLOCK.format(CLEAN)))
        self.assertEqual(
            self.rows(trace, "SELECT tid, t.name, p.name FROM thread t JOIN process p USING (upid) ORDER BY tid"),
            [(7, "app", "com.example.app"), (8, "Render Thread", "com.example.app")])

    def test_a_last_line_without_its_newline_is_kept_and_is_no_damage(self):
        for last in (LINES[3], line(9, "sys_sync()"), line(9, "tick: n=3"), line(9, "tick:")):
            trace = self.trace(*LINES[:3], last.rstrip())
            self.assertEqual(len(self.column(trace, NAMES)), 4, last)
            self.ttv("check", trace)
        self.assertEqual(self.column(self.trace(line(1, "schedule"), line(2, "do_idle").rstrip()), NAMES),
                         ["function"] * 2)


class LongTraces(TextTest):
    """Longer than the stretch that waits for earlier lines, so the trackers have a head start."""

    def slices(self, lines):
        trace = self.write(f"{len(os.listdir(self.folder))}.txt", "".join(lines).encode())
        return self.row(trace, """SELECT count(*), sum(dur), sum(incomplete),
                                  (SELECT count(*) FROM problem WHERE kind = 'out_of_order') FROM slice""")

    def test_the_order_of_the_lines_does_not_matter(self):
        lines = [f"  app-7 [000] ..... 5.{n:06}: tracing_mark_write: {'E|7' if n % 2 else 'B|7|work'}\n"
                 for n in range(100_000)]
        for changed in lines, lines[1:] + lines[:1], lines[:70_000] + lines[:69_999:-1]:
            self.assertEqual(self.slices(changed), (50_000, 50_000_000, 0, 0))


class Damage(TextTest):
    def test_lost_events_end_what_is_open(self):
        for notice, count in {"CPU:0 [LOST 844 EVENTS]": 844, "CPU:0 [LOST EVENTS]": None,
                              "CPU:0 [844 EVENTS DROPPED]": 844}.items():
            trace = self.trace(*LINES[:2], notice + "\n", LINES[3])
            self.assertEqual(self.rows(trace, PROBLEMS), [("lost_events", count)])
            self.assertEqual(self.rows(trace, "SELECT name, incomplete FROM slice"), [("draw", 1)])

    def test_the_header_counts_what_was_overwritten(self):
        trace = self.trace("# tracer: nop\n# entries-in-buffer/entries-written: 4/100   #P:2\n", *LINES)
        self.assertEqual(self.rows(trace, PROBLEMS), [("overrun", 96)])

    def test_a_bad_line_is_counted_at_its_offset_and_its_neighbours_are_kept(self):
        for bad in ("Connection to board closed.\n", LINES[1][:30] + "\n", "\0\x1b[2J\n", "x" * (2 << 20) + "\n",
                    line(3, "tick: n=1", cpu=10**6)):
            trace = self.trace(*LINES[:2], bad, *LINES[2:])
            self.assertEqual(len(self.column(trace, NAMES)), 4)
            self.assertRegex(self.value(trace, "SELECT kind || ' ' || detail FROM problem"),
                             f"^bad_line at byte {len(LINES[0] + LINES[1])}: line 3 ")

    def test_a_cut_file_keeps_every_whole_line(self):
        for size in (20, 40, 52, 70, len(LINES[3]) - 5):
            trace = self.trace(*LINES[:3], LINES[3][:size])
            self.assertEqual(self.column(trace, NAMES), ["sched_switch", "print", "print"])
            self.assertEqual(self.rows(trace, PROBLEMS), [("cut_short", 1)])

    def test_bytes_after_whole_packed_text_are_noted_and_a_wrong_checksum_is_damage(self):
        packed = b"TRACE:\n" + zlib.compress(CLEAN.encode())
        for name, data, kind, status in (("more", packed + b"UM\x87", "other_data", 0),
                                         ("wrong", packed[:-4] + b"UMUM", "bad_chunk", 1)):
            rows = self.records("check", self.write(name, data), status=status)
            self.assertEqual([(row["kind"], row["events"]) for row in rows], [(kind, 4)])

    def test_cut_packed_text_keeps_its_whole_lines(self):
        trace = self.write("cut", b"TRACE:\n" + zlib.compress(CLEAN.encode(), 0)[:-60])
        self.assertEqual(len(self.column(trace, NAMES)), 3)
        self.assertEqual(self.column(trace, "SELECT DISTINCT kind FROM problem"), ["cut_short"])

    def test_lines_that_end_in_cr_are_refused_with_the_cure(self):
        self.assertIn("CR alone", self.refusal("info", self.trace(CLEAN.replace("\n", "\r")), status=1))

    def test_text_without_columns_is_refused_with_the_option(self):
        trace = self.trace("# tracer: nop\n", switch("sh", 5, "app", 7), "\n")
        self.assertIn("context-info", self.refusal("info", trace, status=1))
