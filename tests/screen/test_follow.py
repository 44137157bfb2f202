"""--follow, on a pipe and on a file that grows."""

import os
import shlex

from harness import PID_REUSE, TRACES, TTV, tool
from in_tmux import TmuxTest

PERFETTO = TRACES / "perfetto/pid-reuse.pftrace.zst"


def marks(*seconds):
    return "".join(f"  app-7 [000] ..... {second:.6f}: tracing_mark_write: at {second}\n"
                   for second in seconds).encode()


class Follow(TmuxTest):
    def follow_pipe(self, options=""):
        os.mkfifo(self.folder / "pipe")
        self.launch(f"(echo password: >&2; cat pipe) | {shlex.quote(TTV)} --follow {options} -")
        pipe = open(self.folder / "pipe", "wb", buffering=0)
        self.addCleanup(pipe.close)
        return pipe

    def wait_for_cursor(self, events, second):
        """Within a tenth. A frame may be caught half drawn, so both are awaited together."""
        self.wait_for(rf"(?s) {events} events.*cursor ({second}\.0|{second - 1}\.9)")

    def test_a_pipe_fills_the_timeline_and_f_stops_the_view(self):
        pipe = self.follow_pipe("--keys ww")
        self.wait_for("password:")
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on}"), "0\n")
        pipe.write(marks(10, 12, 11) + marks(13)[:20])
        self.wait_for_cursor(3, 12)
        self.wait_for("following$")
        pipe.write(marks(13)[20:] + marks(20))
        self.wait_for_cursor(5, 20)
        self.type("F")
        self.wait_for("staying here")
        pipe.write(marks(30, 15))
        self.wait_for_cursor(7, 20)
        pipe.close()
        self.type(";")
        self.type("SELECT kind || count FROM problem\r")
        self.wait_for("out_of_order1")
        self.type("Q")
        self.assert_given_back(0)

    def test_ctrl_c_ends_the_trace_where_it_is(self):
        path = self.write("growing.pftrace", b"")
        whole = tool("zstd", "-dc", PERFETTO)
        (info,) = self.records("info", PERFETTO)
        self.launch(f"{shlex.quote(TTV)} --follow growing.pftrace")
        with open(path, "ab", buffering=0) as file:
            file.write(whole[:len(whole) // 2])
            self.wait_for("following$")
            file.write(whole[len(whole) // 2:])
        self.tmux("send-keys", "C-c")
        self.wait_for(f"{info['events']:,} events")
        self.tmux("send-keys", "C-c")
        self.assert_given_back(0)

    def test_what_cannot_grow_is_refused(self):
        self.assertIn("trace.dat cannot be followed",
                      self.refusal("render", "--follow", PID_REUSE, status=1))
        self.assertIn("not packed", self.refusal("render", "--follow", "-", input=PERFETTO.read_bytes(), status=1))
