"""Ranges, bookmarks, notes, copying and saved views."""

import shutil

from harness import ENCODER, PID_REUSE, ROOT
from screens import ScreenTest


class Marks(ScreenTest):
    def test_a_range_shows_its_length_and_can_be_cleared(self):
        keys = ":goto 8.70<Enter>m:goto 8.75<Enter>m"
        self.assertIn("range 50.00 ms", self.render(ENCODER, keys=keys)[-1])
        self.assertIn("range 60.00 ms", self.render(ENCODER, keys=keys + ":goto 8.76<Enter>m")[-1])
        self.assertNotIn("range", self.render(ENCODER, keys=keys + "M")[-1])

    def test_a_bookmark_leads_back(self):
        screen = self.render(ENCODER, keys="tenc-3<Enter>:goto 8.8<Enter>bg<Home>'")
        self.assertIn("enc-3", screen[self.cursor_line(screen)])
        self.assert_shows(screen, "cursor 8.800")

    def test_notes_are_listed_and_can_be_removed(self):
        keys = ":note first<Enter><End>:note second<Enter>'"
        self.assert_shows(self.render(ENCODER, keys=keys), r"enc-1 185 +first\n.*second")
        self.assert_lacks(self.render(ENCODER, keys=keys + "x"), "first")


class Copying(ScreenTest):
    def copied(self, keys):
        self.assert_shows(self.render(ENCODER, keys=keys), r"copied\.txt")
        path = self.folder / ".local/state/ttv/copied.txt"
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        return path.read_text(encoding="utf-8")

    def test_a_call_is_copied_with_its_tree(self):
        self.assertRegex(self.copied("2gjjy"), r"2\.010 us \| exit_to_user_mode_prepare\(\) \{\n"
                                               r".* us \|   fpregs_assert_state_consistent\(\);\n +\| \}\n")

    def test_the_screen_is_copied_as_text(self):
        self.assertEqual(self.copied("wwY").splitlines(), self.render(ENCODER, keys="ww"))


class SavedViews(ScreenTest):
    def test_a_view_opens_on_another_copy_of_the_trace(self):
        keys = ("fprocess=encoder<Enter>tenc-3<Enter>p:note a \"b\" \\ é<Enter>"
                "/name=vfs_write<Enter><Enter>mllllllm")
        before = self.render(ENCODER, keys=keys + ":save v.ttv<Enter>l", size="160x120")
        (self.folder / "other").mkdir()
        copy = shutil.copy(ENCODER, self.folder / "other")
        after = self.render(copy, "-c", "source v.ttv", keys="l", size="160x120")
        self.assertEqual(after[:4], before[:4])
        self.assertEqual(self.labels(after)[:12], self.labels(before)[:12])
        self.assertEqual(self.details(after), self.details(before))
        self.assert_shows(self.render(copy, "-c", "source v.ttv", keys="''"), r'a "b" \\ é')

    def test_a_view_of_version_1_opens(self):
        screen = self.render(ENCODER, "-c", f"source {ROOT / 'tests/screen/version-1.ttv'}")
        self.assertEqual(self.labels(screen)[0], "CPU 2")
        self.assertEqual(self.details(screen)[0], "__x64_sys_fsync")
        self.assertRegex(screen[-1], r"filter: pid=183 .*4 hits  range 20.00 ms")
        self.assertIn("◆", screen[2])

    def test_a_view_tells_the_lives_of_a_tid_apart(self):
        self.render(PID_REUSE, keys="tmd5sum 1000<Enter>:save v<Enter>")
        screen = self.render(PID_REUSE, "-c", "source v")
        self.assertIn("md5sum 1000", screen[self.cursor_line(screen)])

    def test_it_may_have_been_saved_by_another_editor(self):
        self.write("v", b"\xef\xbb\xbfversion 1\r\n\r\n  # why\r\n:filter\ttid=186 \r\n")
        self.assertIn("filter: tid=186", self.render(ENCODER, "-c", "source v")[-1])

    def test_a_view_also_narrows_a_subcommand(self):
        self.write("v", b"version 1\nfilter tid=186\n")
        self.assertEqual([row["tid"] for row in self.records("threads", ENCODER, "-c", "source v")], [186])

    def test_a_view_cannot_write_files(self):
        for line in "save out", ":screenshot out", "copy-screen", "source other", "quit":
            self.write("v", f"version 1\nfilter tid=186\n{line}\n".encode())
            self.assertIn("line 3 is refused", self.refusal("render", ENCODER, "-c", "source v", status=2))
            self.assertEqual([path.name for path in self.folder.iterdir()], ["v"])

    def test_a_later_version_is_refused(self):
        self.write("v", b"version 2\n")
        self.assertIn("version 2", self.refusal("render", ENCODER, "-c", "source v", status=2))

    def test_the_trace_is_never_written_over(self):
        shutil.copy(PID_REUSE, self.folder / "t.dat")
        self.assertIn("the trace itself", self.refusal("render", "t.dat", "-c", "save t.dat", status=2))
        self.assertEqual((self.folder / "t.dat").read_bytes(), PID_REUSE.read_bytes())
