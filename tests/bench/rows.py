"""The benchmark's rows: what is measured, beside which peer, and the figure it must not pass."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Callable

import commands
import screen

FUNCGRAPH, FUNCGRAPH_PLAIN = "big-funcgraph.dat", "big-funcgraph.uncompressed.dat"
SCHED, SCHED_PLAIN = "big-sched.dat", "big-sched.uncompressed.dat"
TEXT, PERFETTO, JSON = "big-sched.txt", "big-sched.pftrace", "big.json"
UST, PERF, TORCH = "big-ust", "big-sched.perf.data", "big-torch.json"
DWARF = "big-dwarf.perf.data"
FRAME = 0.016


def as_time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def as_size(size):
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size:.0f} B"


@dataclass
class Peer:
    name: str
    trace: str
    measure: Callable


@dataclass
class Row:
    name: str
    trace: str  # None if it needs none
    measure: Callable  # from the trace to a figure, or to several, of which the worst counts
    peer: Peer = None
    times_better: float = 1  # than the peer
    limit: float = None  # in place of a share of the peer's figure
    show: Callable = as_time


def kshark(trace, name="kshark-load"):
    return Peer(name, trace, lambda trace: commands.peer_time("kshark-load", trace))


def yajl(trace):
    return Peer("YAJL", trace, lambda trace: commands.peer_time("yajl-parse", trace))


@cache
def indexing(trace):
    return commands.cold_time("index", trace)


def indexing_memories(_):
    indexed = (FUNCGRAPH, FUNCGRAPH_PLAIN, SCHED, PERFETTO, UST, PERF, TEXT, JSON)
    runs = [("index", trace) for trace in indexed] + [("latency", PERF), ("findings", SCHED), ("report", SCHED)]
    return [commands.cold_memory(subcommand, trace) for subcommand, trace in runs
            if os.path.exists(trace)]


def index_size_per_event(trace):
    return commands.index_size(trace) / commands.ask("info", trace)["events"]


def filtering_on_a_field(trace):
    return commands.indexed_time("report", trace, "-f", "event=sched_switch next_prio<100")


def new_rule_times(trace):
    return [commands.new_rule_time(trace, "--plot", "sched_switch.next_prio/common_cpu"),
            commands.new_rule_time(trace, "--span", "sched_waking..sched_switch/pid=next_pid")]


K = kshark(FUNCGRAPH_PLAIN, "K")
KSHARK_MEMORY = Peer("kshark-load", FUNCGRAPH_PLAIN,
                     lambda trace: commands.peak_memory("kshark-load", trace))
REPORT = Peer("trace-cmd report", SCHED,
              lambda trace: commands.peer_time("trace-cmd", "report", "-N", "-i", trace))
WRITING_TEXT = Peer("trace-cmd report", SCHED,
                    lambda trace: commands.peer_time("trace-cmd", "report", "-i", trace))
INDEXING = Peer("indexing", FUNCGRAPH, indexing)
ONE_JOB = Peer("--jobs 1", FUNCGRAPH, lambda trace: commands.cold_time("index", trace, "--jobs", "1"))
BABELTRACE = Peer("babeltrace2", UST,
                  lambda trace: commands.peer_time("babeltrace2", "-o", "dummy", trace))
PERF_LATENCY = Peer("perf sched", PERF,
                    lambda trace: commands.peer_time("perf", "sched", "latency", "-f", "-i", trace))
PERF_SCRIPT = Peer("perf script", DWARF,
                   lambda trace: commands.peer_time("perf", "script", "--no-inline", "-f", "-i", trace))
ONE_FILE = Peer("one file", FUNCGRAPH, commands.opening_time)
WHOLE_EXPORT = Peer("all of it", SCHED, lambda trace: commands.export_time(trace, 1))

ROWS = [
    Row("index-funcgraph", FUNCGRAPH, indexing, K, times_better=2),
    Row("index-funcgraph-zstd", FUNCGRAPH, indexing, kshark(FUNCGRAPH), times_better=6),
    Row("index-funcgraph-plain", FUNCGRAPH_PLAIN, indexing, K, times_better=2.5),
    Row("index-sched", SCHED, indexing, kshark(SCHED), times_better=3),
    Row("index-sched-plain", SCHED_PLAIN, indexing, kshark(SCHED_PLAIN)),
    Row("index-perfetto", PERFETTO, indexing, kshark(SCHED), times_better=2),
    Row("index-json", JSON, indexing, yajl(JSON)),
    Row("index-torch", TORCH, indexing, yajl(TORCH)),
    Row("index-text", TEXT, indexing, WRITING_TEXT, times_better=4),
    Row("index-ctf", UST, indexing, BABELTRACE, times_better=8),
    Row("index-jobs", FUNCGRAPH, indexing, ONE_JOB),
    *(Row(f"busiest-{name}", trace, commands.busiest_share, limit=0.25, show="{:.0%}".format)
      for name, trace in (("funcgraph", FUNCGRAPH), ("sched", SCHED), ("perfetto", PERFETTO), ("json", TORCH),
                          ("chrome", JSON), ("text", TEXT), ("ctf", UST))),
    Row("memory-indexing", FUNCGRAPH, indexing_memories, KSHARK_MEMORY, limit=256 << 20,
        show=as_size),
    Row("memory-browsing", FUNCGRAPH, lambda trace: screen.tour(trace).peak_memory, KSHARK_MEMORY,
        limit=commands.MEMORY_LIMIT, show=as_size),
    Row("size", FUNCGRAPH, index_size_per_event, limit=14, show="{:.1f} B".format),
    Row("first-bar", FUNCGRAPH, screen.first_bar, K, times_better=10),
    Row("opening-again", FUNCGRAPH, screen.opening_again, K, times_better=40),
    Row("keys", FUNCGRAPH, lambda trace: screen.tour(trace).key_times, limit=FRAME),
    Row("idle", FUNCGRAPH, lambda trace: screen.tour(trace).idle_bytes, limit=0, show=as_size),
    Row("report", SCHED, lambda trace: commands.cold_time("report", trace), REPORT, times_better=6),
    Row("stats", FUNCGRAPH, lambda trace: commands.indexed_time("stats", trace, "--by", "name"), K,
        times_better=4),
    Row("stats-field", SCHED, lambda trace: commands.indexed_time("stats", trace, "--by", "name,ret"), K),
    Row("usage", SCHED, lambda trace: commands.indexed_time("usage", trace), K, times_better=20),
    Row("flame", FUNCGRAPH, lambda trace: commands.indexed_time("flame", trace), K, times_better=4),
    Row("search", FUNCGRAPH, lambda trace: screen.search_time(trace, "vfs_write"), limit=2 * FRAME),
    Row("filter-thread", FUNCGRAPH, screen.thread_filter_time, limit=FRAME),
    Row("latency", SCHED, lambda trace: commands.indexed_time("latency", trace), K,
        times_better=20),
    *(Row(f"findings-{name}", trace, commands.findings_time, K, times_better=4)
      for name, trace in (("sched", SCHED), ("funcgraph", FUNCGRAPH), ("perfetto", PERFETTO), ("ctf", UST),
                          ("perf", PERF))),
    Row("filter-field", FUNCGRAPH, filtering_on_a_field, K, times_better=10),
    Row("spans", UST, lambda trace: commands.cold_time("spans", trace), BABELTRACE, times_better=2),
    # Rules that find no events leave nothing in the cache, so each run pays their whole cost.
    Row("rules-built-in", FUNCGRAPH, lambda trace: commands.indexed_time("index", trace), INDEXING, times_better=20),
    Row("rules-new", SCHED, new_rule_times, K, times_better=10),
    Row("latency-perf", PERF, lambda trace: commands.cold_time("latency", trace), PERF_LATENCY,
        times_better=1.5),
    Row("flame-dwarf", DWARF, lambda trace: commands.cold_time("flame", trace), PERF_SCRIPT,
        times_better=3),
    Row("memory-dwarf", DWARF, lambda trace: commands.cold_memory("flame", trace),
        limit=commands.MEMORY_LIMIT, show=as_size),
    Row("opening-merged", FUNCGRAPH, lambda trace: commands.opening_time(trace, SCHED), ONE_FILE,
        times_better=0.5),
    Row("export-range", SCHED, lambda trace: commands.export_time(trace, 0.01), WHOLE_EXPORT,
        times_better=20),
    Row("memory-exporting", SCHED, commands.exporting_memory, limit=commands.MEMORY_LIMIT,
        show=as_size),
]
