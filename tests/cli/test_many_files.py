"""More files than there are descriptors are open at once, and each is read whole."""

import gzip
import json
import resource
import shlex

import odd
from harness import TTV, TtvTest
from in_tmux import TmuxTest

COUNT, DESCRIPTORS = 300, 256


def limit_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))


def make_files(folder):
    """Plain and packed in turn."""
    names = []
    for number in range(COUNT):
        path = folder / f"{number:03}.dat"
        odd.write_dat(path, [odd.runs(odd.PID, 1, number * 4000, name=b"part-%d" % number)])
        if number % 2:
            path.write_bytes(gzip.compress(path.read_bytes()))
        names.append(path.name)
    return names


class Subcommands(TtvTest):
    def setUp(self):
        super().setUp()
        self.env["TTV_CACHE_DIR"] = str(self.folder / "cache")
        self.names = make_files(self.folder)

    def start(self, *arguments, **streams):
        return super().start(*arguments, preexec_fn=limit_descriptors, **streams)

    def test_all_are_read_with_one_warning_about_clocks(self):
        for opening in ("first", "from the cache"):
            with self.subTest(opening):
                run = self.ttv("report", *self.names)
                for number in range(COUNT):
                    self.assertIn(f"|part-{number}\n", run.stdout)
                self.assertRegex(run.stderr, rf"\Attv: warning: 001.dat is placed .* {COUNT - 2} more files.*\n\Z")

    def test_spans_are_made_in_each(self):
        run = self.ttv("sql", *self.names, "--span", "s=sched_switch..sched_switch", "--format", "json",
                       "-q", "SELECT count(DISTINCT track_id) AS tracks FROM slice WHERE name = 's'")
        self.assertGreaterEqual(json.loads(run.stdout)[0]["tracks"], COUNT)

    def test_all_their_indexes_count_as_in_use(self):
        reader = self.start("sql", *self.names, "-q", "SELECT * FROM event a, event b", "--format", "csv")
        reader.stdout.readline()
        self.assertIn(f"freed 0 B; kept {COUNT} in use", self.ttv("cache", "clear").stdout)
        reader.kill()
        reader.wait()
        self.assertNotIn("kept", self.ttv("cache", "clear").stdout)

    def test_none_of_them_is_written_over(self):
        self.assertIn("is the trace itself", self.ttv("export", *self.names, "-o", self.names[-2], status=None).stderr)


class Screen(TmuxTest):
    def test_all_are_shown(self):
        make_files(self.folder)
        self.launch(shlex.join(["prlimit", f"--nofile={DESCRIPTORS}", TTV]) + " *.dat")
        self.wait_for(rf"000.dat \+{COUNT - 1}")
        self.wait_for("001.dat is placed")
        self.type("Q")
        self.assert_given_back(0)
