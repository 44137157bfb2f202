"""What is no trace is refused in one line; a damaged trace is read as far as it is whole."""

import gzip
import random

import nonsense
from harness import HANDMADE, I386_LOST, SCHED_MIX, TWO_EVENTS, TtvTest, facts

FIRST, SECOND = 900000000199, 900000001199
SURVIVORS = {
    "commit-too-large.dat": [FIRST, SECOND],
    "cpu-offset-past-end.dat": [],
    "field-outside-record.dat": [FIRST, SECOND],
    "no-record-header.dat": [],
    "options-loop.dat": [FIRST, SECOND],
    "payload-byte-order.dat": [SECOND],
    "unknown-event-id.dat": [SECOND],
    "wrong-type-len.dat": [FIRST],
}


class NoTrace(TtvTest):
    def assert_refused(self, name, cause, **options):
        shown = "standard input" if name == "-" else name
        self.assertRegex(self.refusal("info", name, status=1, **options),
                         rf"\Attv: {shown}: .*({cause}).*\n\Z")

    def test_missing(self):
        self.assert_refused("absent.dat", "No such file")

    def test_missing_default(self):
        self.assertRegex(self.refusal("info", status=1), "trace.dat.*No such file")

    def test_folder(self):
        (self.folder / "traces").mkdir()
        self.assert_refused("traces", "folder")

    def test_nothing_in_it(self):
        self.write("nothing.dat", b"")
        self.assert_refused("nothing.dat", "empty")
        self.assert_refused("-", "empty", input=b"")

    def test_foreign(self):
        for name, content in [("text", b"Dear diary,\n" * 100),
                              ("noise", random.Random(1).randbytes(5000)),
                              ("packed", gzip.compress(b"Dear diary,\n" * 100))]:
            with self.subTest(name):
                self.write(name, content)
                self.assert_refused(name, "not a trace|not a format")

    def test_cut_inside_the_header(self):
        self.write("stub.dat", TWO_EVENTS.read_bytes()[:14])
        self.assert_refused("stub.dat", "cut short|ends")

    def test_a_version_from_the_future(self):
        self.write("new.dat", TWO_EVENTS.read_bytes().replace(b"tracing7", b"tracing9"))
        self.assert_refused("new.dat", "version")

    def test_every_subcommand_fails_alike(self):
        for command in (["index"], ["threads"], ["render"], ["sql", "-q", "SELECT 1"], []):
            with self.subTest(command):
                self.assertIn("No such file", self.refusal(*command, "absent.dat", status=1))


class Damage(TtvTest):
    def test_a_whole_trace_gets_no_warning_even_with_lost_events(self):
        self.assertEqual(self.ttv("info", I386_LOST).stderr, "")

    def test_one_slip_costs_only_the_records_that_it_touches(self):
        for name, times in SURVIVORS.items():
            with self.subTest(name):
                self.assertEqual(self.column(HANDMADE / name, "SELECT ts FROM event"), times)

    def test_damage_is_reported_with_its_place_even_from_the_cache(self):
        for name in 2 * list(SURVIVORS):
            with self.subTest(name):
                run = self.ttv("info", HANDMADE / name)
                self.assertRegex(run.stderr, rf"\Attv: warning: .*{name} is .* at byte \d+: .*\n\Z")
                self.assertIn("\nProblems\n", run.stdout)

    def test_a_field_outside_its_record_is_null(self):
        self.assertEqual(self.row(HANDMADE / "field-outside-record.dat", """
            SELECT field(id, 'ip'), field(id, 'parent_ip') FROM event LIMIT 1"""), (0x2266D, None))

    def test_a_trace_without_its_last_bytes_keeps_its_events(self):
        cut = self.write("cut.dat", SCHED_MIX.read_bytes()[:-600])
        self.assertIn("is cut short", self.ttv("index", cut).stderr)
        self.assertGreater(self.value(cut, "SELECT count(*) FROM event"),
                           0.95 * facts(SCHED_MIX)["total_events"])

    def test_what_is_recovered_is_true(self):
        query = "SELECT ts, cpu, name, text FROM event"
        cut = self.write("cut.dat", I386_LOST.read_bytes()[:-8000])
        recovered, whole = set(self.rows(cut, query)), set(self.rows(I386_LOST, query))
        self.assertTrue(0 < len(recovered) < len(whole))
        self.assertEqual(recovered - whole, set())

    def test_a_packed_file_cut_short_opens_with_a_warning(self):
        cut = self.write("cut.gz", gzip.compress(SCHED_MIX.read_bytes())[:-2000])
        self.assertIn("is cut short", self.ttv("index", cut).stderr)
        self.assertGreater(self.value(cut, "SELECT count(*) FROM event"), 0)


class Mutations(TtvTest):
    def assert_survives(self, data):
        run = self.ttv("sql", "-", "-q", "SELECT * FROM event", input=data, status=None)
        self.assertIn(run.returncode, (0, 1))
        self.assert_printable(run.stdout + run.stderr)
        if run.returncode:
            self.assertRegex(run.stderr, r"\Attv: .+\n\Z")

    def test_cut_anywhere(self):
        whole = TWO_EVENTS.read_bytes()
        for size in [*range(1, 1200, 37), *range(4090, 4180, 9)]:
            with self.subTest(size=size):
                self.assert_survives(whole[:size])

    def test_bytes_changed_at_random(self):
        whole = TWO_EVENTS.read_bytes()
        used = [place for place in range(len(whole)) if any(whole[max(place - 4, 0):place + 1])]
        for seed in range(80):
            chance, data = random.Random(seed), bytearray(whole)
            for place in chance.sample(used, 3):
                data[place] = chance.choice([0, 0x1B, 0x7F, 0xFF, chance.randrange(256)])
            with self.subTest(seed=seed):
                self.assert_survives(data)


class Nonsense(TtvTest):
    def test_rows_stay_in_order_whatever_the_events_claim(self):
        """A build with assertions also checks the invariants of every lane as it is written."""
        lanes = {"sched": "cpu, utid IN (SELECT utid FROM thread WHERE is_idle)",
                 "thread_state": "utid, state", "slice": "track_id, depth"}
        query = " UNION ALL ".join(
            f"""SELECT count(*), count(*) FILTER (WHERE ts < free) FROM
                (SELECT ts, lag(ts + dur) OVER (PARTITION BY {lane} ORDER BY ts, dur) AS free FROM {table})"""
            for table, lane in lanes.items())
        rows = 0
        for seed in range(30):
            counts = self.rows(self.write(f"{seed}.txt", nonsense.ftrace_text(seed, 1000)), query)
            self.assertEqual([overlaps for _, overlaps in counts], [0, 0, 0], f"seed {seed}")
            rows += min(count for count, _ in counts)
        self.assertGreater(rows, 1000)
