"""Every test recording, and seeded random selections of each, for tests of what must always hold.

    for trace in RECORDINGS:
        for selection in random_selections(self, trace, 3):
            with self.subTest(trace=trace.name, selection=selection.options):
                self.rows([trace, *selection.options], "SELECT ...")

A recording gets the same selections in every run. $TTV_TEST_SEED picks others.
"""

import os
import random
from typing import NamedTuple

from harness import TRACES

RECORDINGS = sorted(path for pattern in (
    "*.dat", "*.dat.zst", "*.txt.zst", "chrome-json/*.json.gz", "ctf/*.tar.zst", "devices/*.pftrace.*",
    "perf/*.perf.data*", "perf/*.script.txt.zst", "perfetto/*.pftrace.*") for path in TRACES.glob(pattern))

SEED = os.environ.get("TTV_TEST_SEED", "1")

# What a filter can name, each with some row to its name.
SURVEY = """
    WITH seen AS (SELECT DISTINCT utid FROM event UNION SELECT utid FROM sample
                  UNION SELECT utid FROM track WHERE id IN (SELECT track_id FROM slice)),
         task AS (SELECT * FROM thread WHERE NOT is_idle AND tid > 0 AND utid IN seen),
         time AS (SELECT ts FROM event UNION ALL SELECT ts FROM slice UNION ALL SELECT ts FROM sample)
    SELECT 'tid', tid FROM task
    UNION SELECT 'pid', pid FROM task JOIN process USING (upid) WHERE pid > 0
    UNION SELECT 'thread', name FROM task WHERE name NOT GLOB '*[^a-zA-Z0-9_-]*' AND name GLOB '[a-z]*'
    UNION SELECT 'cpu', cpu FROM event WHERE cpu NOTNULL
    UNION SELECT 'name', name FROM slice WHERE name NOT GLOB '*[^a-zA-Z0-9_ :.]*' AND name != ''
    UNION SELECT 'event', name FROM event WHERE name NOT GLOB '*[^a-zA-Z0-9_:-]*' AND name != ''
    UNION SELECT 'track', type FROM track WHERE id IN (SELECT track_id FROM slice)
    UNION SELECT 'state', state FROM thread_state WHERE state IN ('Running', 'R', 'S', 'D')
    UNION SELECT 'time', min(ts) FROM time
    UNION SELECT 'time', max(ts) FROM time
    ORDER BY 1, 2"""

# Terms that keep or drop a thread with all that it did, and those that choose among its rows.
BY_OWNER = ("tid", "pid", "thread")
BY_ROW = ("cpu", "name", "event", "track", "state", "dur")


class Selection(NamedTuple):
    """A filter, which may be "", and the ends of a range, which may both be None."""

    filter: str = ""
    start: int | None = None
    end: int | None = None

    @property
    def options(self):
        """As ttv takes it."""
        limits = [] if self.start is None else ["--from", str(self.start), "--to", str(self.end)]
        return (["-f", self.filter] if self.filter else []) + limits

    @property
    def negated(self):
        """What the filter drops, in the same range."""
        return self._replace(filter=f"not ({self.filter})")

    @property
    def unfiltered(self):
        return self._replace(filter="")


_surveys = {}


def survey(test, trace):
    """The values that the recording has for each name of a term, and under "time" its first and last."""
    if trace not in _surveys:
        _surveys[trace] = {}
        for name, value in test.rows(trace, SURVEY):
            _surveys[trace].setdefault(name, []).append(value)
        if "track" in _surveys[trace]:
            _surveys[trace]["dur"] = ["1us", "20us", "1ms"]
    return _surveys[trace]


def random_term(chance, name, values):
    if name == "dur":
        return f"dur{chance.choice('<>')}{chance.choice(values)}"
    chosen = chance.sample(values, chance.randint(1, min(3, max(1, len(values) // 2))))
    term = name + "=" + ",".join(f'"{value}"' if isinstance(value, str) else str(value) for value in chosen)
    return "not " + term if chance.random() < 0.3 else term


def random_selections(test, trace, count, terms=BY_OWNER + BY_ROW, ranges=True):
    """`count` of them, each with a filter of one or two of `terms` if the recording has any. About
    half have a range too, unless `ranges` is false. `test` is a TtvTest."""
    chance = random.Random(f"{SEED} {trace.name}")
    values = survey(test, trace)
    names = [name for name in terms if name in values]
    selections = []
    for _ in range(count):
        chosen = chance.sample(names, min(len(names), chance.choice((1, 1, 2))))
        selection = Selection(chance.choice((" and ", " or ")).join(
            random_term(chance, name, values[name]) for name in chosen))
        if ranges and chance.random() < 0.5:
            start, end = sorted(chance.sample(range(values["time"][0], values["time"][-1] + 2), 2))
            selection = selection._replace(start=start, end=end)
        selections.append(selection)
    return selections
