"""Text as people save it: from a console or a log, under a banner, and in UTF-16."""

import gzip
import json
import re

from harness import TRACES, TtvTest, tool

EVENTS = "SELECT ts, cpu, tid, event.name, text FROM event JOIN thread USING (utid) ORDER BY event.id"
PROBLEMS = "SELECT kind, count FROM problem"
TITLE, RULE = "Dumping ftrace buffer:", "-" * 33
CALLS = [f"      sh-127       0d..1. {100 + n}us : call{n} <-caller" for n in range(4)]
DUMP = [TITLE, RULE, *CALLS, RULE]
BOOT = ["Linux version 6.1.0 (gcc 12) #1 SMP", "usb 1-1: new device number 2 using ehci", " #1 #2 #3",
        "Memory: 1024K/2048K available (12 kernel code: 3 reserved)", "CPU: 1 PID: 22 Comm: sh"]
PREFIXES = {
    "no times": "",
    "dmesg": "[  120.000001] ",
    "a task's id": "[  120.000001][  T123] ",
    "a CPU's id": "[12345.000001][    C0] ",
    "an id alone": "[    T1] ",
    "dmesg -r": "<0>[  120.000001] ",
    "a level alone": "<0>",
    "dmesg -x": "kern  :emerg : [  120.000001] ",
    "dmesg -T": "[Thu Dec 31 11:25:26 2026] ",
    "dmesg -e": "[  +0.000012] ",
    "dmesg -d": "[  120.000001 <    0.000012>] ",
    "dmesg in ISO 8601": "2026-12-31T11:25:26,123456+00:00 ",
    "dmesg in colour": "\x1b[32m[  120.000001] \x1b[0m",
    "/dev/kmsg": "0,512,120000001,-;",
    "/dev/kmsg with an id": "0,512,120000001,-,caller=T123;",
    "journalctl": "Dec 31 11:25:26 board kernel: ",
    "journalctl -o short-monotonic": "[  120.000001] board kernel: ",
    "journalctl -o short-unix": "1798716326.123456 board kernel: ",
    "journalctl -o short-full": "Thu 2026-12-31 11:25:26 UTC board kernel: ",
    "syslog": "Jan  1 00:02:00 board kernel: [  120.000001] ",
    "rsyslog": "2026-12-31T11:25:26.123456+01:00 board kernel: [  120.000001] ",
    "logread": "Thu Dec 31 11:25:26 2026 kern.emerg kernel: [  120.000001] ",
    "minicom": "[2026-12-31 11:25:26.123] [  120.000001] ",
    "grabserial": "[131.000100 0.000010] [  120.000001] ",
    "a time of day": "11:25:26.123 [  120.000001] ",
    "ts": "Dec 31 11:25:26 [  120.000001] ",
    "a mail's quotes": ">> > [  120.000001] ",
    "a form that only the title shows": "board1/ttyS0 | [  120.000001] ",
    "LF CR": "\r[  120.000001] ",
}
SAMPLES = "app 7 [000] 1.000000: 100 cpu-clock:\n\t1000 main (/bin/app)\n\n" * 2
UNTIMED_SAMPLES = "app 7 100 cpu-clock:\n\t1000 main (/bin/app)\n\n" * 2
SLICE = {"ph": "X", "name": "tr\u00e4ce \U0001f600", "ts": 1, "dur": 2, "pid": 7, "tid": 7}
JSON = json.dumps({"traceEvents": [SLICE]}, ensure_ascii=False, indent=1)


def logged(lines, prefix=PREFIXES["dmesg"]):
    return "".join(f"{prefix}{line}\r\n" for line in lines).encode()


def recording(name):
    return tool("zstd", "-dc", TRACES / "console" / f"{name}.zst")


class Console(TtvTest):
    def assert_calls(self, data, problems=()):
        trace = self.write("log", data)
        self.assertEqual(self.rows(trace, "SELECT ts, cpu, tid, thread.name, text FROM event "
                                          "JOIN thread USING (utid) ORDER BY event.id"),
                         [(1000 * (100 + n), 0, 127, "sh", f"call{n} <-caller") for n in range(4)])
        self.assertEqual(self.rows(trace, PROBLEMS), list(problems))

    def test_a_dump_is_read_behind_every_prefix(self):
        for name, prefix in PREFIXES.items():
            with self.subTest(name):
                self.assert_calls(logged([*BOOT, *DUMP, "Kernel Offset: disabled"], prefix) + b"U-Boot 2026.10\n=> ")

    def test_a_real_dump_has_the_events_of_the_file_trace(self):
        """The dump counts its times from when the buffer was cleared, and each is rounded."""
        for name in ("events", "stack"):
            with self.subTest(name):
                log = self.write("log", recording(f"{name}.dmesg"))
                dumped = self.rows(log, EVENTS)
                read = self.rows(self.write("trace", recording(f"{name}.trace")), EVENTS)
                self.assertEqual([row[1:] for row in dumped], [row[1:] for row in read])
                offsets = [b[0] - a[0] for a, b in zip(dumped, read)]
                self.assertLessEqual(max(offsets) - min(offsets), 2000)
                self.assertEqual(self.rows(log, PROBLEMS), [])

    def test_a_real_function_graph_has_the_calls_of_the_file_trace(self):
        query = "SELECT ts, name, dur, depth FROM slice ORDER BY id"
        calls = self.rows(self.write("log", recording("graph.dmesg")), query)
        self.assertEqual(calls, self.rows(self.write("trace", recording("graph.trace")), query))
        self.assertIn(("vfs_write", 22_393, 0), [call[1:] for call in calls])

    def test_dmesg_indents_the_later_lines_of_a_message(self):
        log = recording("stack.dmesg")
        indented = re.sub(rb"(?m)^\[.{12}\](?=  =>)", b" " * 14, log)
        self.assertNotEqual(indented, log)
        self.assertEqual(self.rows(self.write("a", indented), EVENTS), self.rows(self.write("b", log), EVENTS))

    def test_a_dump_is_found_after_any_amount_of_log(self):
        firmware = b"\0\xff\0U-Boot\n" + b"Loading: ####\x08\n" * 9000
        log = firmware + logged(BOOT) * 8000 + logged(DUMP)
        self.assert_calls(log)
        self.assert_calls(gzip.compress(log, 1))
        self.assertEqual(self.records("info", "-", input=log)[0]["events"], 4)

    def test_a_dump_is_found_wherever_it_starts(self):
        for size in range(49_100, 49_200, 20), range(65_480, 65_580, 20):
            for length in size:
                trace = self.write("log", b"\n" + b"x" * length + b"\n" + logged(CALLS[:1]))
                self.assertEqual(self.records("info", trace)[0]["events"], 1)

    def test_a_dump_whose_title_has_been_overwritten(self):
        self.assert_calls(logged([*CALLS, RULE, *BOOT]))

    def test_other_messages_within_a_dump_are_counted(self):
        self.assert_calls(logged([*DUMP[:4], *BOOT[:2], *DUMP[4:], *BOOT]), [("other_messages", 2)])

    def test_messages_within_a_trace_that_is_printed_on_the_console(self):
        self.assert_calls(logged(CALLS[:2], "") + logged(BOOT) + logged(CALLS[2:], ""))

    def test_a_mangled_line_is_damage(self):
        self.assert_calls(logged([*DUMP[:4], "      s 102us : lost <-caller", *DUMP[4:]]), [("bad_line", 1)])

    def test_a_zero_is_noise_and_a_block_of_them_is_damage(self):
        for prefix in ("", PREFIXES["dmesg"]):
            before, after = logged(DUMP[:4], prefix), logged(DUMP[4:], prefix)
            self.assert_calls(before + b"\0" + after)
            self.assert_calls(before + bytes(4096) + b"\n" + after, [("bad_line", 1)])

    def test_a_dump_that_does_not_end_may_lack_its_latest_events(self):
        self.assert_calls(logged(DUMP[:-1]) + b"U-Boot\n", [("unended_dump", 1)])

    def test_messages_that_the_log_dropped_are_a_gap(self):
        for notice in (b"** 12 printk messages dropped **\n", b"** 12 printk messages dropped ** ",
                       b"Dec 31 11:25:26 board systemd-journald[80]: Missed 12 kernel messages\n"):
            with self.subTest(notice):
                self.assert_calls(logged(DUMP[:4]) + notice + logged(DUMP[4:]),
                                  [("dropped_messages", 12), ("lost_events", None)])

    def test_the_dumps_of_two_boots_do_not_interleave(self):
        trace = self.write("log", logged([*DUMP, *BOOT, *(line.replace(" call", " again") for line in DUMP)]))
        self.assertEqual(self.column(trace, "SELECT text FROM event ORDER BY ts"),
                         [f"{name}{n} <-caller" for name in ("call", "again") for n in range(4)])
        self.assertCountEqual(self.column(trace, "SELECT kind FROM problem"), ["several_dumps", "lost_events"])

    def test_an_instance_s_dump_is_a_buffer(self):
        trace = self.write("log", logged(["Dumping ftrace instance wifi buffer:", *DUMP[1:]]))
        self.assertRegex(self.ttv("info", trace).stdout, r"buffer +wifi\nevents +4\n")

    def test_an_empty_dump_is_refused_with_the_cause(self):
        trace = self.write("log", logged([*BOOT, TITLE, "   (ftrace buffer empty)"]))
        self.assertIn("dump of the ftrace buffer is empty", self.refusal("info", trace, status=1))

    def test_a_log_without_a_dump_is_no_trace(self):
        for name, prefix in PREFIXES.items():
            with self.subTest(name):
                self.assertIn("with no dump", self.refusal("info", self.write("log", logged(BOOT, prefix)), status=1))

    def test_a_thread_may_be_named_like_a_prefix(self):
        trace = self.write("trace", b"       [1.5] app-7  [000] .... 1.000000: tick: n=1\n")
        self.assertEqual(self.column(trace, "SELECT name FROM thread WHERE tid = 7"), ["[1.5] app"])


class Banners(TtvTest):
    def test_a_banner_changes_nothing(self):
        banners = ["Last login: Thu Dec 31\n" * 30, "<<< board >>>\n",
                   "Ubuntu 24 release: noble\nme@board:~$ cat trace\n",
                   "[ perf record: Woken up 1 times ]\n{ not JSON }\n", "Authorized use only. " * 4 + "\n" * 70_000]
        for text in (SAMPLES, UNTIMED_SAMPLES, JSON):
            clean = self.write("clean", text.encode())
            for banner in banners:
                with self.subTest(text[:20] + banner[:20]):
                    saved = self.write("saved", (banner + text).encode())
                    for query in (EVENTS, PROBLEMS):
                        self.assertEqual(self.rows(saved, query), self.rows(clean, query))


class LineEnds(TtvTest):
    def test_cr_alone_is_refused_with_the_cure(self):
        for text in (SAMPLES, "# ========\n" + SAMPLES, logged([*BOOT, *DUMP]).decode().replace("\r", "")):
            trace = self.write("old", text.replace("\n", "\r").encode())
            self.assertIn("CR alone", self.refusal("info", trace, status=1))


class Utf16(TtvTest):
    def test_either_byte_order_reads_as_utf8_does(self):
        for text in (SAMPLES, JSON, logged(DUMP).decode()):
            wanted = self.rows(self.write("clean", text.encode()), EVENTS)
            for encoding in ("utf-16-le", "utf-16-be"):
                saved = ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)
                for data in (saved, gzip.compress(saved)):
                    with self.subTest(text[:20] + encoding):
                        self.assertEqual(self.rows(self.write("saved", data), EVENTS), wanted)

    def test_a_character_may_span_two_reads(self):
        for shift in range(2):
            line = "a-1 [000] .... 1.000000: tracing_mark_write: " + "x" * shift + "\U0001f600" * 1000 + "\n"
            trace = self.write("long", (line * 300).encode("utf-16"))
            self.assertEqual(self.rows(trace, "SELECT count(*), count(DISTINCT text) FROM event"), [(300, 1)])

    def test_half_a_character_costs_no_event(self):
        line = "a-1 [000] .... 1.000000: tracing_mark_write: %s\n"
        trace = self.write("odd", (line % "a\ud800b" + line % "c").encode("utf-16", "surrogatepass") + b"x")
        self.assertEqual(self.column(trace, "SELECT text FROM event"),
                         ["tracing_mark_write: a\ufffdb", "tracing_mark_write: c"])
        self.assertIn("UTF-16: it ends within a character", self.value(trace, "SELECT detail FROM problem"))

    def test_without_a_byte_order_mark_it_is_no_trace(self):
        self.assertIn("not a trace", self.refusal("info", self.write("bare", JSON.encode("utf-16-le")), status=1))
