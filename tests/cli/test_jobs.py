"""No answer depends on the number of jobs."""

import json
import random
import re

import ctf
import pftrace
from harness import ENCODER, I386_LOST, S390X_SCHED, TRACES, TWO_EVENTS, TtvTest

JOBS = "1", "2", "4", "16"  # no pool; the stages' threads as the pool; both; the pool's own, and the lanes'
QUESTION = """SELECT id, ts, name, cpu, utid FROM event
    UNION ALL SELECT id, ts, name, dur, track_id FROM slice
    UNION ALL SELECT utid, ts, state, dur, 0 FROM thread_state
    UNION ALL SELECT track_id, ts, value, 0, 0 FROM counter
    UNION ALL SELECT utid, tid, name, upid, 0 FROM thread
    UNION ALL SELECT 0, ts, kind, count, detail FROM problem"""


def odd_json(dice):
    """About 1.5 MB, with much that looks like the start of an event and is none, and with faults."""
    decoy = {"name": "decoy", "ph": "X", "ts": 1, "dur": 1}
    oddities = ['{}', '7', json.dumps([decoy]), '{"ph": "X", "ts": 5, "name": "c:\\dir"}', '{"ph": "X", "ts": ]',
                '{"name": "no phase"}', json.dumps({"ph": "i", "ts": 9, "args": {"long": "x" * 300_000}})]
    elements = []
    for number in range(6000):
        arguments = dice.choice([{"list": [decoy] * 8}, {"text": json.dumps(decoy)}, {"n": number, "in": decoy}])
        elements.append(json.dumps({"name": f"work {number % 9}", "ph": "X", "pid": 1, "tid": number % 3,
                                    "ts": number * 10, "dur": 5, "args": arguments}, indent=dice.choice([None, 1])))
    for oddity in dice.sample(oddities, 4):
        elements.insert(dice.randrange(len(elements)), oddity)
    return '{"traceEvents": [' + ",\n".join(elements) + '], "other": ' + json.dumps([decoy] * 9000) + "}"


# What one parser might accept or read otherwise than another. Not all of it is JSON.
ODD_VALUES = [b"0", b"-0", b"01", b"-01", b"1.", b".5", b"-", b"+1", b"1.50", b"1e3", b"1E+3", b"1e", b"1e999", b"1 2",
              b"12a", b"0x10", b"1.2.3", b'1"a"', b"9" * 30, b"18446744073709551615", b"NaN", b"true", b"truer",
              b"tru", b"false", b"null", b"nul", b"nulls", b"", b"7 \t\r\n", b"7\f", b"7\0", b"[1,]", b"[,1]",
              b"[1 2]", b"[1}", b'{"a":1,}', b'{"a" 1}', b"{1:2}", b'{"a":1]', b"[]", b"{}", b'""', b'"a"b',
              b'[null, true, {"a": [1.0, "\\""]}]', b"[" * 70 + b"]" * 70, b"[" * 252 + b"]" * 252,
              b"[" * 253 + b"]" * 253, rb'"\u00e9\n\/\\"', rb'"a\u0000b"', rb'"\ud83d\ude00"', rb'"\ud83d"',
              rb'"\ude00"', rb'"\ud83d\u0041"', rb'"\ud83d\ud83d"', rb'"\u12"', rb'"\x"', b'"\t"', b'"\x7f"',
              b'"\xc3\xa9"', b'"\xff"', b'"open', rb'{"\u0061b": 1}']


def with_odd_values(spacing):
    """Each value is followed by so many plain events."""
    plain = b'{"name": "plain", "ph": "i", "ts": 1, "args": {"text": "%s"}},\n' % (b"x" * 4000)
    return b'{"traceEvents": [' + b"".join(
        b'{"name": "odd", "ph": "i", "ts": %d, "args": {"value": %s}},\n' % (2 + number, value) + plain * spacing
        for number, value in enumerate(ODD_VALUES)) + b"{}]}"


def odd_text(dice):
    """About 2 MB of 20,000 events, with lines that change how later ones are read, and with faults."""
    def usual(number):
        return dice.choice([f"sched_switch: a:7 [120] {dice.choice('RSXZ')} ==> b:8 [120]",
                            f"tracing_mark_write: C|7|level|{number}", f"sys_read -> 0x{number:x}",
                            f"own_event: n={number} [4:0x10:24]", f"kind_{number // 10}: n={number}"])

    bodies = [usual(number) for number in range(20_000)]
    oddities = ["sched_switch: a:7 [120] W ==> b:8 [120]", "long: text=" + "x" * 70_000, "sched_switch: cut",
                "<stack trace>\n => inner\n => outer", "before: n=1\nCPU:0 [SUBBUFFER START] [1:0x1000]",
                "before: n=1\nCPU:1 [LOST 5 EVENTS]", "before: n=1\n" + "?\n" * 9000, "longer: " + "x" * 300_000]
    for place, oddity in zip(dice.sample(range(len(bodies)), len(oddities)), oddities):
        bodies[place] = oddity
    ending = dice.choice(["\n", "\r\n"])
    return "".join(f"{'a':>16}-7     [{number % 2:03}] d.... {1 + number / 1e6:.6f}: {body}{ending}"
                   for number, body in enumerate(bodies))


CTF_EVENTS = {"app:tick": "u32 n;", "app:say": "string words;", "app:late": "u32 n;",
              "app:either": "enum : u8 { one, two } tag; variant <tag> { u8 one; u8 two; } value;"}


def odd_ctf_stream(dice, cpu):
    """Three packets of 8,000 events and several windows each. The second has an event of no class."""
    def event(number, time):
        if number == 12_000 + cpu:
            return ctf.event(99, time)
        if dice.random() < 0.001:
            return dice.choice([ctf.event(2, time, "iI", cpu + 1, number), ctf.event(3, time, "iBB", 9, number % 2, 7)])
        words = b"word %d" % number * dice.randrange(9)
        return dice.choice([ctf.event(0, time, "iI", cpu + 1, number), ctf.event(1, time, "i", 9) + words + b"\0"])

    return b"".join(ctf.packet([event(number, 1000 + 7 * number) for number in range(first, first + 8000)],
                               1000 + 7 * first, 999 + 7 * (first + 8000), cpu, first // 8000)
                    for first in (0, 8000, 16_000))


class AnyNumberOfJobs(TtvTest):
    def answer(self, trace, *arguments, jobs=JOBS):
        """The same for each number of jobs, from an index of its own."""
        answers = []
        for count in jobs:
            self.env["TTV_CACHE_DIR"] = str(self.folder / count)
            answers.append(self.ttv(*arguments, trace, "--jobs", count).stdout)
            self.assertTrue(answers[-1] == answers[0], f"{count} jobs differ from one")
        return answers[0]

    def test_every_recording(self):
        suffixes = ".dat", ".zst", ".pftrace", ".data", ".gz", ".txt"
        traces = [path for path in sorted(TRACES.rglob("*")) if path.suffix in suffixes
                  and self.ttv("index", path, status=None).returncode == 0]
        self.assertGreater(len(traces), 30)
        for trace in traces:
            with self.subTest(trace.name):
                self.answer(trace, "sql", "-q", QUESTION, "--format", "csv", jobs=("1", "16"))

    def test_json_in_pieces(self):
        for seed in range(4):
            trace = self.write(f"{seed}.json", odd_json(random.Random(seed)).encode())
            rows = self.answer(trace, "sql", "-q", QUESTION, "--format", "csv")
            self.assertEqual(rows.count(",work "), 2 * 6000)
            self.assertEqual(self.answer(trace, "report").count("work "), 6000)

    def test_both_parsers_read_json_alike(self):
        """A small file is left to YAJL. In the large one, each value has a piece to itself."""
        def reading(spacing):
            trace = self.write(f"{spacing}.json", with_odd_values(spacing))
            self.assertEqual(self.value(trace, "SELECT count(*) FROM event WHERE name = 'plain'"),
                             spacing * len(ODD_VALUES))
            return (self.ttv("report", trace, "-f", "event=odd").stdout,
                    self.ttv("sql", trace, "-q", "SELECT kind, sum(count) FROM problem GROUP BY kind").stdout)

        small = reading(1)
        self.assertIn('value=[null,true,{"a":[1.0,', small[0])
        self.assertEqual(reading(70), small)

    def test_text_in_pieces(self):
        trace = self.write("odd.txt", odd_text(random.Random(1)).encode())
        self.answer(trace, "sql", "-q", QUESTION, "--format", "csv", jobs=("1", "2", "16"))
        self.answer(trace, "report", jobs=("1", "2", "16"))
        self.assertEqual(self.value(trace, "SELECT count(*) FROM event"), 20_000)

    def test_files_that_are_indexed_at_once(self):
        files = I386_LOST, TWO_EVENTS, S390X_SCHED, TWO_EVENTS
        self.answer(TWO_EVENTS, "threads", "--format", "csv", *files, jobs=("1", "8", "16"))

    def test_the_first_file_that_fails_is_named(self):
        first, second = self.write("first.bin", b"\1" * 9000), self.write("second.bin", b"\2")
        message = self.refusal("index", I386_LOST, first, second, S390X_SCHED, "--jobs", "16", status=1)
        self.assertIn("first.bin", message)
        self.assertNotIn("second.bin", message)

    def test_chunks_that_are_unpacked_ahead(self):
        whole, dice = ENCODER.read_bytes(), random.Random(1)
        damaged = bytearray(whole)
        for _ in range(6):
            at = dice.randrange(len(whole) // 2, len(whole) * 9 // 10)
            damaged[at:at + 3000] = dice.randbytes(3000)
        rows = self.answer(self.write("damaged.dat", damaged), "sql", "-q", QUESTION, "--format", "csv",
                           jobs=("1", "4", "16"))
        self.assertIn(",bad_chunk,", rows)

    def test_ctf_streams_that_are_decoded_ahead(self):
        dice = random.Random(1)
        trace = ctf.write_trace(self.folder / "trace", ctf.metadata(CTF_EVENTS, context="i32 _vtid;"),
                                **{f"channel_{cpu}": odd_ctf_stream(dice, cpu) for cpu in range(2)})
        self.assertEqual(self.answer(trace, "report", jobs=("1", "4", "16")).count("app:"), 20_000 + 20_001)
        self.assertEqual(self.answer(trace, "sql", "-q", "SELECT kind, detail FROM problem", jobs=("1", "16"))
                         .count("bad_record"), 2)

    def test_perfetto_bundles_that_are_decoded_ahead(self):
        ends = 0, 300, 5000, 5001, 5400, 6000
        trace = self.write("long.pftrace", b"".join(
            pftrace.bundle(cpu, *(pftrace.marker(1000 + number, cpu + 1, f"line {number}")
                                  for number in range(first, end)))
            for first, end in zip(ends, ends[1:]) for cpu in range(2)))
        report = self.answer(trace, "report", jobs=("1", "4", "16"))
        self.assertEqual(re.findall(r"line (\d+)", report), [str(number // 2) for number in range(12_000)])

    def test_there_must_be_one(self):
        self.assertIn("--jobs is a number from 1", self.refusal("index", ENCODER, "--jobs", "0", status=2))
