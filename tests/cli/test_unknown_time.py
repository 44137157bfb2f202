"""What a trace does not show is unknown: it is in no sum, explanation or picture of CPU time."""

import random
import re
from collections import Counter

from harness import SCHED_MIX, TRACES, TtvTest, tool
from selections import BY_OWNER, RECORDINGS, SEED, Selection, random_selections

ONE_PROCESS = TRACES / "perf/one-process.perf.data.zst"
WITH_HALVES = TRACES / "perf/one-process-halves.perf.data.zst"
WITHOUT_CPUS = TRACES / "perf/one-process-no-cpus.perf.data.zst"
LOST = TRACES / "i386-lost.dat"
START = 10 * 10**9

RUNS = "SELECT ts, dur, cpu, tid FROM sched JOIN thread USING (utid) WHERE dur > 0"
OVERLAPS = """SELECT count(*) FROM (
    SELECT ts, dur, max(ts + dur) OVER (PARTITION BY {1} ORDER BY ts, dur
                                        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS taken
    FROM {0} WHERE dur > 0) WHERE taken > ts"""


def line(us, tid, body, cpu=0):
    return f"t{tid}-{tid} [{cpu:03}] ..... {10 + us / 1e6:.6f}: {body}\n"


def switch(us, before, state, after, cpu=0):
    return line(us, before, f"sched_switch: prev_comm=t{before} prev_pid={before} prev_prio=120 prev_state={state} "
                f"==> next_comm=t{after} next_pid={after} next_prio=120", cpu)


def waking(us, waker, tid, cpu=0, target=0):
    return line(us, waker, f"sched_waking: comm=t{tid} pid={tid} prio=120 target_cpu={target:03}", cpu)


def schedule(chance, cpus=3, tids=range(1, 8), steps=300):
    """A whole trace as (cpu, is_switch, line), and its runs as (start, end, cpu, tid)."""
    lines, runs, on_cpu, asleep = [], [], [(0, 0)] * cpus, set(tids)
    for step in range(1, steps + cpus):
        us, cpu = 1000 * step, chance.randrange(cpus) if step < steps else step - steps
        tid, since = on_cpu[cpu]
        if step < steps and asleep and chance.random() < 0.4:
            woken = chance.choice(sorted(asleep))
            asleep.remove(woken)
            lines.append((cpu, False, waking(us, tid, woken, cpu)))
            continue
        choices = {0, *tids} - asleep - {other for other, _ in on_cpu if other} - {tid}
        if not choices:
            continue
        after, state = chance.choice(sorted(choices)), chance.choice("RS") if tid else "R"
        asleep |= {tid} if state == "S" else set()
        lines.append((cpu, True, switch(us, tid, state, after, cpu)))
        runs.append((START + 1000 * since, START + 1000 * us, cpu, tid))
        on_cpu[cpu] = after, us
    return lines, runs + [(START + 1000 * since, 2 * START, cpu, tid) for cpu, (tid, since) in enumerate(on_cpu)]


def nonsense(chance, steps=400):
    """Lines that contradict each other in every way."""
    us, on_cpu, sense = 0, [0] * 3, chance.random()
    for _ in range(steps):
        us += chance.choice((0, 1, 20, 300, 5000))
        cpu, other = chance.randrange(3), chance.randrange(6)
        tid = on_cpu[cpu] if chance.random() < sense else chance.randrange(6)
        text, = chance.choices((
            switch(us, tid, chance.choice("RRRSSSDX"), other, cpu), waking(us, tid, other, cpu, chance.randrange(5)),
            line(us, tid, "tick: a=1", cpu), f"CPU:{cpu} [LOST 3 EVENTS]\n",
            line(us, tid, f"sched_process_exec: filename=/a pid={tid} old_pid={other}", cpu)), (25, 10, 10, 1, 1))
        on_cpu[cpu] = other if "==>" in text else on_cpu[cpu]
        yield text


class UnknownTest(TtvTest):
    def text(self, *lines):
        return self.write("trace.txt", ("# tracer: nop\n" + "".join(lines)).encode())

    def assert_possible(self, trace):
        """A CPU runs one thread at a time, within the trace, and a thread is in one place and state."""
        self.assertEqual(self.row(trace, f"""SELECT
            ({OVERLAPS.format("sched", "cpu")}), ({OVERLAPS.format("sched", "utid")}),
            ({OVERLAPS.format("thread_state", "utid")})"""), (0, 0, 0))
        (whole,) = self.records("info", trace)
        self.assertLessEqual(
            self.value(trace, "SELECT coalesce(max(busy), 0) FROM (SELECT sum(dur) busy FROM sched GROUP BY cpu)"),
            whole["end_ts"] - whole["start_ts"])

    def assert_agreed(self, trace, selection=Selection()):
        """On each tid's CPU time. SQL keeps rows whole, so the query cuts them to the range."""
        start, end = (0, 2**62) if selection.start is None else selection[1:]
        times = [Counter(dict(self.rows([trace, *selection.options], f"""
                     SELECT tid, sum(max(0, min(ts + dur, {end}) - max(ts, {start})))
                     FROM {rows} JOIN thread USING (utid) WHERE {condition} GROUP BY tid""")))
                 for rows, condition in (("sched", "NOT is_idle"), ("thread_state", "state = 'Running'"))]
        times += Counter(), Counter()
        for row in self.records("threads", trace, *selection.options):
            times[2][row["tid"]] += (row["cpu_dur"] or 0) if row["tid"] else 0
        for row in self.records("stats", trace, "--by", "thread", *selection.options):
            if row["type"] == "sched":
                times[3][int(row["thread"].split()[-1])] += row["cpu_dur"]
        for name, time in zip(("sched", "thread_state", "threads", "stats"), times):
            if name != "sched" or trace != WITHOUT_CPUS:
                self.assertEqual(+time, +times[1], name)


class Properties(UnknownTest):
    def test_cpu_time_is_possible_and_agreed_in_every_recording(self):
        for trace in RECORDINGS:
            if not self.value(trace, "SELECT count(*) FROM thread_state"):
                continue
            with self.subTest(trace=trace.name):
                self.assert_possible(trace)
            for selection in Selection(), *random_selections(self, trace, 3, (*BY_OWNER, "cpu", "dur")):
                with self.subTest(trace=trace.name, selection=selection.options):
                    self.assert_agreed(trace, selection)

    def test_cpu_time_is_possible_and_agreed_whichever_switches_are_missing(self):
        for share in 0.05, 0.3, 0.6, 0.9:
            chance = random.Random(f"{SEED} {share}")
            lines, _ = schedule(chance)
            trace = self.text(*(text for _, is_switch, text in lines if not is_switch or chance.random() > share))
            with self.subTest(share=share):
                self.assert_possible(trace)
                self.assert_agreed(trace)

    def test_cpu_time_is_possible_and_agreed_whatever_the_events_say(self):
        for seed in range(8):
            trace = self.text(*nonsense(random.Random(f"{SEED} {seed}")))
            with self.subTest(seed=seed):
                self.assert_possible(trace)
                self.assert_agreed(trace)

    def test_every_run_shown_is_true_and_every_run_recorded_is_shown(self):
        """Of two switches in a row on a CPU, one is kept: without both, the trace can look whole."""
        for seed in range(8):
            chance = random.Random(f"{SEED} {seed}")
            lines, truth = schedule(chance)
            kept, dropped, may_drop = [], set(), set()
            for cpu, is_switch, text in reversed(lines):
                if is_switch and cpu in may_drop and chance.random() < 0.4:
                    may_drop.remove(cpu)
                    dropped.add(int(re.search(r"(\d+)\.(\d+):", text).expand(r"\1\g<2>000")))
                else:
                    may_drop |= {cpu} if is_switch else set()
                    kept.insert(0, text)
            shown = [(ts, ts + dur, cpu, tid) for ts, dur, cpu, tid in self.rows(self.text(*kept), RUNS)]
            with self.subTest(seed=seed):
                self.assertEqual([run for run in shown if not any(
                    true[2:] == run[2:] and true[0] <= run[0] and run[1] <= true[1] for true in truth)], [])
                recorded = {run for run in truth if START < run[0] and run[1] < 2 * START and not dropped & {*run[:2]}}
                self.assertEqual(recorded - {*shown}, set())


class OneProcess(UnknownTest):
    """perf follows `app` and its workers. It sees them leave a CPU, and nobody else."""

    def script(self, trace):
        return tool("zstd", "-dc", str(trace).replace("perf.data", "script.txt")).decode()

    def test_only_runs_that_began_at_a_recorded_switch_count(self):
        expected, last = Counter(), {}
        for cpu, time, before, after in re.findall(r"\[(\d+)\] +([\d.]+): .* prev_pid=(\d+) .* next_pid=(\d+)",
                                                   self.script(ONE_PROCESS)):
            ts = int(time.replace(".", ""))
            if last.get(cpu, (None,))[0] == before:
                expected[int(before)] += ts - last[cpu][1]
            last[cpu] = after, ts
        self.assertEqual(len(expected), 4)
        self.assertEqual({row["tid"]: row["cpu_dur"] for row in self.records("threads", ONE_PROCESS)
                          if row["cpu_dur"]}, expected)

    def test_switch_events_supply_the_beginnings(self):
        """A run starts at its sched_switch if that was seen, and else at its half."""
        expected, since = Counter(), {}
        for tid, time, after in re.findall(r"(\d+) \[\d+\] +([\d.]+): +(?:PERF_RECORD_SWITCH IN|.* next_pid=(\d+))",
                                           self.script(WITH_HALVES)):
            ts = int(time.replace(".", ""))
            if after and tid in since:
                expected[int(tid)] += ts - since.pop(tid)
            since.setdefault(after or tid, ts)
        found = dict(self.rows(WITH_HALVES, """SELECT tid, sum(dur) FROM sched JOIN thread USING (utid)
                                               WHERE NOT incomplete GROUP BY tid"""))
        self.assertEqual(len(expected), 4)
        self.assertEqual(found, expected)


class ChosenThread(UnknownTest):
    """As trace-cmd record -P 1 has it: only the switches to and from thread 1, and its wake-ups."""

    def setUp(self):
        super().setUp()
        lines = [switch(0, 0, "R", 1), waking(50, 1, 9)]
        for us in range(0, 20_000, 2000):
            lines += switch(us + 100, 1, "S", 0), waking(us + 900, 2, 1), switch(us + 1000, 2, "S", 1)
            lines += switch(us + 1100, 1, "S", 2), waking(us + 1900, 0, 1), switch(us + 2000, 0, "R", 1)
        self.trace = self.text(*lines, switch(20_100, 1, "S", 0), switch(30_000, 0, "R", 1), switch(30_100, 1, "S", 9))

    def test_the_chosen_thread_keeps_all_its_states(self):
        self.assertEqual(self.value(self.trace, """SELECT sum(dur) FROM thread_state JOIN thread USING (utid)
                                                   WHERE tid = 1 AND NOT incomplete"""), 30_100_000)

    def test_another_may_have_run_unseen_since_it_was_woken(self):
        self.assertEqual({row["tid"] for row in self.records("latency", self.trace)}, {1})

    def test_the_cpu_may_have_been_busy_between_two_sightings_of_idle(self):
        between = f"ts BETWEEN {START + 20_100_000} AND {START + 29_999_999}"
        self.assertEqual(self.rows(self.trace, f"{RUNS} AND {between}"), [])


class Explanations(UnknownTest):
    def wait(self):
        """Thread 1 waits from 1 to 9 ms. Both CPUs go idle at first, and are next seen busy."""
        return self.text(switch(0, 1, "S", 0), switch(0, 2, "S", 0, cpu=1), waking(1000, 0, 1),
                         switch(9000, 3, "S", 1), switch(9000, 4, "S", 0, cpu=1), switch(9500, 1, "S", 0))

    def test_nobody_is_named_as_the_holder_of_unknown_time(self):
        (wait,) = self.records("latency", self.wait())
        self.assertEqual((wait["dur"], wait["holder"], wait["holder_dur"]), (8_000_000, None, None))

    def test_a_wait_for_a_cpu_that_is_not_recorded_has_no_known_end(self):
        """As with trace-cmd record -M 1. Thread 1 is woken twice, so it does run on CPU 1."""
        trace = self.text(switch(0, 2, "S", 0), waking(1000, 0, 1, target=1), waking(2000, 0, 1, target=1),
                          switch(3000, 0, "R", 1), switch(3100, 1, "S", 0), waking(3200, 0, 1),
                          line(3210, 0, "sched_migrate_task: comm=t1 pid=1 prio=120 orig_cpu=0 dest_cpu=1"),
                          switch(9000, 0, "R", 1), switch(9100, 1, "S", 0), waking(9200, 0, 1), switch(9300, 0, "R", 1))
        self.assertEqual([row["dur"] for row in self.records("latency", trace)], [100_000])

    def test_why_calls_no_cpu_idle_that_is_unknown(self):
        story = self.ttv("why", self.wait(), "--tid", "1", "--at", "10.005").stdout
        self.assertIn("does not show what CPU 0 did for 8 ms", story)
        self.assertNotRegex(story, "was idle|stood idle|held")

    def test_the_timeline_tells_unknown_from_idle(self):
        trace = self.text(switch(0, 1, "S", 0), switch(5000, 0, "R", 1), switch(6000, 1, "S", 0),
                          switch(10000, 2, "S", 0))
        screen = "\n".join(self.render(trace))
        self.assertRegex(screen, r"CPU 0 [^╱\n]{55,}╱{25,}")
        self.assertRegex(screen, r"t1 1 [^╱\n]*\n")

    def test_the_timeline_tells_unknown_from_asleep(self):
        trace = self.text(switch(0, 1, "S", 0), switch(5000, 1, "S", 0), switch(10000, 0, "R", 1))
        self.assertRegex("\n".join(self.render(trace)), r"t1 1 .*╱{40}.*·{40}")

    def test_a_wakeup_tracer_needs_no_events(self):
        trace = self.write("wakeup.txt", b"# tracer: wakeup\n"
                           b"  dd-199 3dN.5.    3us :      199:120:R   + [003]      42: 98:R rcuc/3\n"
                           b"  dd-199 3d..3.  503us :      199:120:R ==> [003]      42: 98:R rcuc/3\n")
        self.assertEqual([(row["tid"], row["dur"], row["holder_tid"]) for row in self.records("latency", trace)],
                         [(42, 500_000, 199)])

    def test_the_wakeup_tracers_own_latency_is_listed(self):
        """Its line for the wake-up is at 3 us, and the sched_switch at 61,913."""
        worst = self.records("latency", TRACES / "wakeup-rt.txt.zst")[0]
        self.assertEqual((worst["tid"], worst["dur"]), (42, 61_910_000))


class SleepingSoftirq(UnknownTest):
    """On PREEMPT_RT, thread 15 blocks inside a softirq, while thread 7 waits behind thread 30."""

    def setUp(self):
        super().setUp()
        self.trace = self.text(
            switch(0, 0, "R", 15), line(10, 15, "softirq_entry: vec=1 [action=TIMER]"), switch(20, 15, "D", 30),
            waking(100, 30, 7), switch(9000, 30, "S", 7), switch(9020, 7, "S", 15),
            line(9030, 15, "softirq_exit: vec=1 [action=TIMER]"), switch(9040, 15, "S", 0))

    def test_it_is_on_the_cpu_only_while_its_thread_is(self):
        self.assertEqual(self.row(self.trace, "SELECT dur, cpu_dur, self_cpu_dur FROM slice"),
                         (9_020_000, 20_000, 20_000))
        self.assertEqual([row["cpu_dur"] for row in self.records("stats", self.trace)], [20_000])
        self.assertRegex(self.ttv("flame", self.trace, "--weight", "cpu").stdout, r"TIMER 20000\n")

    def test_it_takes_no_part_of_anothers_wait(self):
        story = self.ttv("why", self.trace, "--tid", "7", "--at", "10.005").stdout
        self.assertIn("t30 30 held CPU 0", story)
        self.assertNotIn("Softirqs", story)


class Caveats(UnknownTest):
    def test_every_answer_tells_of_lost_events(self):
        lost = self.value(LOST, "SELECT sum(count) FROM problem WHERE kind = 'lost_events'")
        for command in (["stats"], ["threads"], ["flame"], ["latency"], ["report"], ["sql", "-q", "SELECT 1"],
                        ["export", "-o", "out.json"]):
            with self.subTest(command[0]):
                self.assertIn(f"lost at least {lost:,} events", self.ttv(command[0], LOST, *command[1:]).stderr)
        for view in "1234567":
            self.assertIn("events lost", self.render(LOST, keys=view, size="80x24")[0])

    def test_a_range_without_a_gap_has_no_note(self):
        trace = self.text(switch(0, 0, "R", 1), switch(1000, 1, "S", 0), switch(2000, 0, "R", 1),
                          "CPU:0 [LOST 5 EVENTS]\n", switch(9000, 1, "S", 0), switch(9500, 0, "R", 1))
        for limits, is_short in ((["--to", "10.0015"], False), (["--from", "10.0091"], False),
                                 (["--from", "10.005"], True)):
            self.assertEqual("lost" in self.ttv("threads", trace, *limits).stderr, is_short, limits)

    def test_made_up_times_are_told_of(self):
        trace = self.write("graph.txt", b"# tracer: function_graph\n 0)   1.500 us    |  kfree();\n")
        self.assertIn("made up", self.ttv("report", trace).stderr)
        self.assertIn("times made up", self.render(trace)[0])

    def test_missing_switches_are_told_of(self):
        self.assertIn("lacks some context switches", self.ttv("threads", ONE_PROCESS).stderr)
        self.assertEqual(self.ttv("threads", SCHED_MIX).stderr, "")
