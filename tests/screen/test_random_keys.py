"""No sequence of keys may crash the screen, or put a control character on it."""

import random

from harness import ENCODER, I386_LOST, PID_REUSE, TWO_EVENTS
from screens import ScreenTest

KEYS = [*"wwwwssaddhljjjkk,..0uJKgGECpnN*LoxXmMb'y1111234567>vVDei[]R?", "<lt>", "<Enter>", "<Enter>",
        "<Space>", "<Space>", "<Esc>", "<Tab>", "<Home>", "<End>", "<PgDn>", "<PgUp>",
        "/sys<Enter>", "/dur>1ms<Esc>", "fcpu=0<Enter><Esc>", "tc<Tab><Enter><Esc>", ":note n<Enter>",
        ";select * from sched limit 9<Enter>"]


class RandomKeys(ScreenTest):
    def test_seeded_runs(self):
        cases = [(ENCODER, "80x24"), (PID_REUSE, "150x55"), (I386_LOST, "40x13"), (TWO_EVENTS, "7x3")]
        for seed, (trace, size) in enumerate(cases):
            keys = "".join(random.Random(seed).choices(KEYS, k=300))
            self.assert_printable("\n".join(self.render(trace, keys=keys, size=size)))
