"""The migration of marks of version 1. ttv 0.1.0 wrote the files of marks-version-1/."""

import shutil

from harness import ENCODER, ROOT, SCHED_MIX
from merging import Kernel, lttng, ns, slices
from noting import NotesTest

OF_ENCODER = ["", "in-a-call", 'slow "frame" \\ é']
OTHER_NAME = "marks-0123456789abcdef"


class OldMarks(NotesTest):
    def setUp(self):
        super().setUp()
        self.write("client", slices(("request 1", 0, 400), ("request 2", 600, 999)))
        self.write("server", slices(("handle 1", 5100, 5300), ("handle 2", 5700, 5899), pid=2))
        self.kernel = Kernel().switch(0, 8).mark(10, "B|8|call").mark(400, "E|8").switch(500, 7).switch(1000, 0)
        self.write("kernel", self.kernel.text())

    def install(self, fixture, name=None):
        """Makes that file the user's only state. Under another name, it is as if the trace were read otherwise."""
        shutil.rmtree(self.state, ignore_errors=True)
        self.state.mkdir(parents=True)
        (path,) = (ROOT / "tests/screen/marks-version-1" / fixture).iterdir()
        return shutil.copyfile(path, self.state / (name or path.name))

    def places(self, *arguments):
        return [(time, note) for time, _, note in self.listed(*arguments)]

    def test_they_open_whole_and_their_file_is_left_as_it_was(self):
        for name in None, OTHER_NAME:
            old = self.install("encoder", name)
            before = self.stored()
            self.assertEqual(self.notes(ENCODER), OF_ENCODER)
            self.assertEqual(self.stored(), before)
            self.assertEqual(self.notes(SCHED_MIX), [])
            self.visit(ENCODER)
            self.assertEqual(old.read_bytes(), before[old.name])
            old.unlink()
            self.assertEqual(self.notes(ENCODER), OF_ENCODER)
            self.assertIn((8_750_000_000, "enc-3 187", OF_ENCODER[2]), self.listed(ENCODER))
            self.assertEqual("because they fit" in self.render(ENCODER, keys="'")[1], bool(name))

    def test_one_that_is_removed_stays_removed(self):
        old = self.install("followed")
        self.visit("kernel", keys="''x")
        self.assertEqual(self.notes("kernel"), [])
        self.assertTrue(old.exists())

    def test_what_an_earlier_ttv_adds_later_is_taken_up(self):
        old = self.install("followed")
        self.visit("kernel")
        old.write_text(old.read_text() + "bookmark 100.000800000 cpu:0 later\n")
        self.assertEqual(self.notes("kernel"), ["later", "while-following"])

    def test_they_are_found_in_a_grown_file_and_in_a_merge(self):
        self.install("followed")
        self.assertEqual(self.places(self.write("grown", self.kernel.switch(2000, 7).text())),
                         [(ns(700), "while-following")])
        self.assertEqual(self.places("client", "kernel", "--offset", "2=1ms"), [(ns(1700), "while-following")])
        self.install("encoder")
        self.visit("client", ENCODER)
        self.assertEqual((self.notes(ENCODER), self.notes("client")), (OF_ENCODER, []))

    def test_those_of_a_merge_go_each_to_its_file(self):
        for name in None, OTHER_NAME:
            for merge in ["client", "server"], ["server", "client"], ["client", "server", "--offset", "2=3ms"]:
                self.install("merge", name)
                self.visit("client")
                self.visit(*merge)
                self.assertEqual(self.places("client"), [(ns(600), "on-the-client")])
                self.assertEqual(self.places("server"), [(ns(5700), "on-the-server")])
                self.assertEqual(self.details(self.render("server", keys="'"))[0], "handle 2")

    def test_those_of_a_shared_thread_go_to_the_file_of_their_track(self):
        self.install("one-machine")
        self.visit(lttng(self.folder / "ust", [(100, 8, 8)]), "kernel", "--same-machine")
        self.assertEqual((self.places("kernel"), self.places("ust")), ([(ns(10), "on-the-call")], []))

    def test_a_file_is_adopted_only_if_all_its_times_and_rows_fit(self):
        for line in "100.002000000 cpu:0", "100.000100000 thread:9", "100.000100000 thread:8/Nothing:0", "x":
            old = self.install("followed", OTHER_NAME)
            old.write_text(old.read_text() + f"bookmark {line}\n")
            self.assertEqual(self.notes("kernel"), [])

    def test_a_claimed_file_is_on_no_other_trace(self):
        self.write("twin", self.kernel.text().replace(b"call", b"tall"))
        for name in None, OTHER_NAME:
            self.install("followed", name)
            self.visit("kernel")
            self.assertEqual((self.notes("kernel"), self.notes("twin")), (["while-following"], []))

    def test_a_trace_that_only_fits_does_not_keep_them_from_their_own(self):
        self.install("followed")
        self.visit(self.write("earlier", Kernel().switch(-5, 7).switch(900, 0).text()))
        self.assertEqual((self.notes("earlier"), self.notes("kernel")), (["while-following"],) * 2)

    def test_a_trace_with_their_name_and_none_of_their_threads_does_not_get_them(self):
        self.install("followed")
        self.assertEqual(self.notes(self.write("other", Kernel().switch(0, 5).switch(1000, 0).text())), [])

    def test_damage_is_told_and_the_rest_is_shown(self):
        old = self.install("encoder")
        old.write_bytes(old.read_bytes() + b"bookmark when\n")
        self.assert_shows(self.render(ENCODER, size="250x40"), "notes may be missing: .*line 5 is damaged")
        self.assertEqual(self.notes(ENCODER), OF_ENCODER)
