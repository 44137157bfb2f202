"""Measurements of the screen. ttv runs under the memory limit in all of them."""

import math
import statistics
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from commands import LIMITED, ask, data_size, empty_cache, median_of, run
from terminal import Failure, Terminal

FIRST_BAR = "CPU 0"
UNFOLD_ALL, ZOOM_IN = "E", "w"
# Zooms and pans that end where they began.
ROUND_TRIP = "wdaswadswdas"
NARROWEST_NS = 1000


def open_screen(trace):
    return Terminal([*LIMITED, "ttv", trace])


@contextmanager
def indexed_screen(trace):
    run("ttv", "index", trace)
    with open_screen(trace) as terminal:
        terminal.wait_for(FIRST_BAR)
        terminal.settle()
        yield terminal


def time_to_bar(trace):
    with open_screen(trace) as terminal:
        return terminal.wait_for(FIRST_BAR)


def first_bar(trace):
    return median_of(lambda: time_to_bar(trace), before=empty_cache)


def opening_again(trace):
    run("ttv", "index", trace)
    return median_of(lambda: time_to_bar(trace))


@dataclass
class Tour:
    key_times: list = field(default_factory=list)  # the median at each tenfold zoom
    idle_bytes: int = 0
    peak_memory: int = 0


def median_key_time(terminal):
    answered = [delay for delay in map(terminal.press, ROUND_TRIP) if delay]
    if len(answered) < len(ROUND_TRIP) / 2:
        raise Failure("most keys drew nothing")
    return statistics.median(answered)


def halvings_to_each_tenfold(span):
    """How many times to zoom in before each stop, from the whole trace to the narrowest."""
    last = math.ceil(math.log2(span / NARROWEST_NS))
    stops = [round(math.log2(10**power)) for power in range(math.ceil(last / math.log2(10)))]
    stops = sorted({*stops, last})
    return [stop - previous for previous, stop in zip([0, *stops], stops)]


@cache
def tour(trace):
    """Unfolds every track, then zooms from the whole trace to the narrowest view."""
    info, result = ask("info", trace), Tour()
    with indexed_screen(trace) as terminal:
        if not terminal.press(UNFOLD_ALL):
            raise Failure(f"the key {UNFOLD_ALL} unfolded nothing")
        for halvings in halvings_to_each_tenfold(info["end_ts"] - info["start_ts"]):
            terminal.type(ZOOM_IN * halvings)
            result.key_times.append(median_key_time(terminal))
            result.idle_bytes += len(terminal.read(1))
            result.peak_memory = max(result.peak_memory, data_size(terminal.pid))
    return result


def last_key_time(trace, keys, shows):
    """From the last of `keys` to the end of the frame that brings `shows`. Counts may follow."""
    def once():
        with indexed_screen(trace) as terminal:
            terminal.type(keys[:-1])
            return terminal.press_until(keys[-1], shows)

    return median_of(once)


def search_time(trace, name):
    """Nothing has the name until its last letter is typed, so that key has to find the hit."""
    return last_key_time(trace, f"/name={name}", shows=name)


def thread_filter_time(trace):
    busiest = ask("sql", trace, "-q", """
        SELECT name FROM sched JOIN thread USING (utid) WHERE NOT is_idle
        GROUP BY utid ORDER BY sum(dur) DESC LIMIT 1""")["name"]
    return last_key_time(trace, f"fthread={busiest}\r", shows="filter:")
