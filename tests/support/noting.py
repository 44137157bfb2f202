"""Makes notes on a terminal, where they are stored, and reads them back with `render`."""

import re

from in_pty import PtyTest


class NotesTest(PtyTest):
    def setUp(self):
        super().setUp()
        self.state = self.folder / ".local/state/ttv"

    def visit(self, *arguments, keys="", stdin=None):
        """Opens a screen, presses the keys and quits. Returns the terminal."""
        pty = self.on_pty(*arguments, "--keys", keys + "Q", columns=200, stdin=stdin)
        pty.assert_ends(0)
        return pty

    def note(self, *arguments, text, at="", **options):
        return self.visit(*arguments, keys=f"{at}:note {text}<Enter>", **options)

    def opened(self, *arguments, ready="help", **options):
        pty = self.on_pty(*arguments, columns=200, **options)
        pty.wait_for(ready)
        return pty

    def press(self, pty, keys):
        """Returns once the keys have had their effect."""
        done = self.folder / "done"
        done.unlink(missing_ok=True)
        pty.send(keys.encode() + b":screenshot done\r")
        pty.wait_until(done.exists)

    def listed(self, *arguments):
        """The time, the name of the row and the note of each line in the list of bookmarks."""
        screen = self.render(*arguments, keys="'", size="200x120")
        if "bookmarks and notes" not in screen[1]:  # the first press goes to an only mark
            screen = self.render(*arguments, keys="''", size="200x120")
        self.assertIn("bookmarks and notes", screen[1])
        lines = (re.match(r".. ?(-?\d+\.\d{3} \d{3} \d{3})  (.{0,28}) ?(.*)", line) for line in screen[2:-1])
        return [(int(re.sub(r"[. ]", "", line[1])), line[2].strip(), line[3].strip()) for line in lines if line]

    def notes(self, *arguments):
        return sorted(note for _, _, note in self.listed(*arguments))

    def stored(self):
        return {path.name: path.read_bytes() for path in self.state.iterdir() if path.name != "history"}
