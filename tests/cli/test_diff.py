"""ttv diff, beside the same figures from SQL."""

from xml.etree import ElementTree

from calls import Calls
from harness import ENCODER, S390X_FUNCGRAPH, S390X_SCHED, SCHED_MIX, TtvTest

SVG = "{http://www.w3.org/2000/svg}"
WORKERS = ENCODER, "-f", "thread=enc-1", "--against", "thread=enc-2"


class Diff(TtvTest):
    def sums(self, trace, keep=lambda call: True):
        calls = Calls(self, trace)
        return {key: (len(group), calls.total(group), sum(call.self for call in group))
                for key, group in calls.grouped(lambda call: call.name, keep).items()}

    def check(self, rows, before, after):
        self.assertCountEqual([(row["name"], row["type"]) for row in rows], before | after)
        for row in rows:
            old, new = (side.get((row["name"], row["type"]), (0, 0, 0)) for side in (before, after))
            self.assertEqual(
                [row[name] for name in ("count_before", "count_after", "total_before",
                                        "total_after", "change", "self_change")],
                [old[0], new[0], old[1], new[1], new[1] - old[1], new[2] - old[2]], row)
        changes = [abs(row["change"]) for row in rows]
        self.assertEqual(changes, sorted(changes, reverse=True))

    def test_two_selections(self):
        self.check(self.records("diff", *WORKERS), self.sums(ENCODER, lambda call: call.tid == 185),
                   self.sums(ENCODER, lambda call: call.tid == 186))

    def test_two_files(self):
        self.check(self.records("diff", S390X_FUNCGRAPH, ENCODER), self.sums(S390X_FUNCGRAPH),
                   self.sums(ENCODER))

    def test_fsync_sets_the_third_worker_apart(self):
        first = next(row for row in self.records("diff", *WORKERS) if row["type"] == "funcgraph")
        self.assertEqual((first["name"], first["count_before"]), ("__x64_sys_fsync", 0))

    def test_a_trace_does_not_differ_from_its_copy(self):
        copy = self.write("copy.dat", SCHED_MIX.read_bytes())
        for keys in "name", "thread", "process,cpu":
            rows = self.records("diff", SCHED_MIX, copy, "--by", keys)
            self.assertEqual({row["change"] for row in rows}, {0}, keys)

    def test_events_change_in_number(self):
        before, after = (dict(self.rows(trace, "SELECT name, count(*) FROM event GROUP BY 1"))
                         for trace in (S390X_SCHED, SCHED_MIX))
        rows = self.records("diff", S390X_SCHED, SCHED_MIX, "--by", "event")
        changes = {name: after.get(name, 0) - before.get(name, 0) for name in before | after}
        self.assertEqual({row["event"]: row["change"] for row in rows}, changes)

    def test_selectors_beside_f_hold_for_both_sides(self):
        self.assertEqual(
            self.records("diff", ENCODER, "-t", "enc-2", "-f", "dur<1ms", "--against", "dur>=1ms"),
            self.records("diff", ENCODER, "-f", "tid=186 dur<1ms", "--against", "tid=186 dur>=1ms"))

    def test_selectors_without_f_choose_the_first_side(self):
        self.assertEqual(self.records("diff", ENCODER, "-t", "enc-1", "--against", "thread=enc-2"),
                         self.records("diff", *WORKERS))

    def test_the_picture_shows_what_came_and_what_went(self):
        def fsync(before, after):
            picture = ElementTree.fromstring(self.ttv(
                "diff", ENCODER, "-f", before, "--against", after, "--format", "svg").stdout)
            (frame,) = (frame for frame in picture.iter(SVG + "g")
                        if frame.findtext(SVG + "title").startswith("__x64_sys_fsync:"))
            return frame.findtext(SVG + "title"), frame.find(SVG + "rect")

        came, came_box = fsync("tid=185", "tid=186")
        went, went_box = fsync("tid=186", "tid=185")
        self.assertRegex(came, r": 0 ns → [\d.]+ ms wall time")
        self.assertRegex(went, r": [\d.]+ ms → 0 ns wall time")
        self.assertEqual(came_box.get("width"), went_box.get("width"))
        self.assertNotEqual(came_box.get("fill"), went_box.get("fill"))

    def test_refusals(self):
        for arguments, advice in [((ENCODER,), "two files"),
                                  ((ENCODER, "--against", "tid=186"), "-f EXPR"),
                                  ((ENCODER, "-f", "tid=185", "--against", "tid=("), "column"),
                                  ((*WORKERS, "--weight", "cpu"), "--format svg"),
                                  ((*WORKERS, "--format", "svg", "--top", "3"), "for a table")]:
            self.assertIn(advice, self.refusal("diff", *arguments, status=2))
