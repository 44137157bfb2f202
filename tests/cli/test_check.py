"""`ttv check` names the cause and the byte of each slip, and passes what is sound."""

import csv
import gzip
import io
import random
import re
import tarfile

from handwritten import NOTE, Writer, padded
from harness import HANDMADE, I386_LOST, NATIVE_V6, S390X_SCHED, TWO_EVENTS, TtvTest, facts

WRITERS = [Writer(), Writer(">", 8, 16384), Writer("<", 4, 512, version=6),
           Writer(">", 4, 1024, version=6), Writer(">", 8, 8192, compressed=True)]

HANDMADE_SLIPS = {
    "commit-too-large.dat": ("commit_too_large", 4104, 2, "8192.*at most 4080.*56"),
    "cpu-offset-past-end.dat": ("bad_cpu_offset", 1085, 0, "1048576.*is 4096"),
    "field-outside-record.dat": ("field_outside_record", 908, 2, "parent_ip at offset:96.*offset:16"),
    "no-record-header.dat": ("no_record_header", 4112, 0, "type_len 1.*7777.*type_len 6.*0 of 1"),
    "options-loop.dat": ("options_loop", 1107, 2, "byte 998.*its own section"),
    "payload-byte-order.dat": ("payload_byte_order", 4116, 1, "ID 256 and pid 1629356032.*7777"),
    "unknown-event-id.dat": ("unknown_event", 4116, 1, "ID is 99"),
    "wrong-type-len.dat": ("wrong_type_len", 4112, 1, "is 7.*type_len 6.*header is counted in"),
}


def record_slips(w):
    """For each slip: its kind, the record, the byte of it that is at fault, and the words."""
    tick, long = w.tick(), padded(w.note(b"long " * 30))
    other_bits = 6 << 27 | 100 if w.order == "<" else 100 << 5 | 6
    return [
        ("no_record_header", tick, 0, "type_len 6"),
        ("no_record_header", padded(w.note(b"text")), 0, "type_len 5"),
        ("wrong_type_len", w.header(7) + tick, 0, "header is counted in"),
        ("wrong_type_len", w.header(24) + tick, 0, "given in bytes"),
        ("wrong_type_len", w.header(0) + tick, 0, "not filled in"),
        ("wrong_type_len", w.header(4) + padded(w.note(b"text")), 0, "rounded down"),
        ("wrong_type_len", w.header(len(long) // 4 % 32) + long, 0, "length word of 168"),
        ("wrong_length_word", w.header(0) + w.pack("I", len(long)) + long, 4, "not count itself"),
        ("header_byte_order", w.swapped().header(6) + tick, 0, "type_len 6 and delta 100"),
        ("header_bit_order", w.pack("I", other_bits) + tick, 0, "wrong end"),
        ("unpadded_record", w.header(5) + w.note(b"text"), 0, "17 bytes"),
        ("payload_byte_order", w.record(w.swapped().tick()), 4, "ID 5 .tick. and pid 4242"),
        ("unknown_event", w.record(w.tick(number=77)), 4, "77.*from 5 to 300"),
        ("short_record", w.record(tick[:16]), 0, "without the field address"),
        ("bad_data_loc", w.record(w.pack("HBBiI", NOTE, 0, 0, 1, 12 << 16 | 4) + b"abc\0"), 12,
         "halves are swapped"),
    ]


def page_slips(w):
    """For each slip: its kind, the page at a given time, the byte at fault, and the words."""
    records, other = [w.record(w.tick())] * 3, w.swapped()
    narrow = Writer(w.order, 12 - w.long_size, w.page_size)
    swapped = int.from_bytes((84).to_bytes(w.long_size, "big"), "little")

    def commit(value):
        return lambda time: w.page(records, time, value)
    return [
        ("commit_too_large", commit(84 + w.data_offset), 8, "84.*page header is counted"),
        ("commit_too_large", commit(w.page_size), 8, "size of the page"),
        ("commit_too_large", commit(swapped), 8, "other byte order"),
        ("commit_too_small", commit(72), 8, "record headers are left out"),
        ("commit_too_small", commit(56), 8, "not brought up to date"),
        ("commit_too_small", commit(3), 8, "counts records"),
        ("commit_too_small", commit(0), 8, "not filled in"),
        ("commit_width", lambda time: narrow.page(records, time), 8, "-bit kernel"),
        ("page_byte_order", lambda time: other.page([other.record(other.tick())], time), 0, "whole"),
        ("no_page_header", lambda time: b"".join(records).ljust(w.page_size, b"\0"), 0, "timestamp"),
    ]


def sound_page(w, time):
    return w.page([w.record(w.tick()), w.record(w.note(b"sound"))], time)


def words(row):
    return " | ".join(row[column] or "" for column in ("found", "expected", "slip", "effect"))


class CheckTest(TtvTest):
    def findings(self, files, status=1):
        """Checks all in one run, and returns the rows of each."""
        names = [self.write(f"{number}.dat", data).name for number, data in enumerate(files)]
        rows = self.records("check", *names, status=status)
        return [[row for row in rows if row["file"] == name] for name in names]

    def assert_findings(self, cases):
        """Each case is a file, and the kind, site and words of each finding that it must have."""
        for rows, (_, expected) in zip(self.findings([data for data, _ in cases]), cases):
            with self.subTest(expected[0]):
                self.assertEqual([(row["kind"], (row["offset"], row["unpacked"])) for row in rows],
                                 [(kind, site) for kind, site, _ in expected])
                for row, (_, _, pattern) in zip(rows, expected):
                    self.assertRegex(words(row), pattern)


class Slips(CheckTest):
    def test_the_handmade_files(self):
        rows = self.records("check", *(HANDMADE / name for name in HANDMADE_SLIPS), status=1)
        self.assertEqual([(row["kind"], row["offset"], row["events"]) for row in rows],
                         [slip[:3] for slip in HANDMADE_SLIPS.values()])
        for row, slip in zip(rows, HANDMADE_SLIPS.values()):
            self.assertRegex(words(row), slip[3])

    def test_a_slip_in_the_first_a_later_the_last_and_every_record(self):
        for w in WRITERS:
            cases, sound = [], [w.record(w.tick()), w.record(w.note(b"in between"))]
            for kind, record, at, pattern in record_slips(w):
                for before, wrong, after in (0, 1, 2), (2, 1, 1), (1, 1, 0), (0, 2, 0):
                    page = w.page(sound[:before] + [record] * wrong + sound[:after], 4 * 10**9)
                    data = w.file([[sound_page(w, 1)], [sound_page(w, 10**9 * n) for n in (1, 2, 3)] + [page]])
                    start = w.data_offset + len(b"".join(sound[:before])) + at
                    cases.append((data, [(kind, w.site(1, 3, start + number * len(record)), pattern)
                                         for number in range(wrong)]))
            with self.subTest(w):
                self.assert_findings(cases)

    def test_a_slip_in_a_pages_header(self):
        for w in WRITERS:
            with self.subTest(w):
                self.assert_findings([(w.file([[sound_page(w, 1), page(10**9)]]),
                                       [(kind, w.site(0, 1, at), pattern)])
                                      for kind, page, at, pattern in page_slips(w)])

    def test_slips_that_leave_the_page_readable_or_overflow_it(self):
        w = Writer(page_size=128)
        tick = w.record(w.tick())
        swallowed = w.file([[w.page([w.header(13) + w.tick(), tick])]])
        at = w.site(0, 0, 16)
        crossing = w.file([[w.page([tick] * 3 + [w.record(w.note(b"x" * 40))])[:128]]])
        noisy = w.file([[w.page([tick, b"\xee" * 20, tick])]])
        self.assert_findings([
            (swallowed, [("wrong_type_len", at, "28 bytes too late.*1 of 2 events")]),
            (crossing, [("record_crosses_page", w.site(0, 0, 100), "56 bytes.*room for 24")]),
            (noisy, [("bad_record", w.site(0, 0, 44), "20 bytes.*1 of at least 2")])])

    def test_noise_is_not_taken_for_slips(self):
        w = Writer()
        noisy = w.page([w.record(w.tick()), random.Random(1).randbytes(4000), w.record(w.tick())])
        self.assert_findings([(w.file([[noisy]]), [("bad_record", w.site(0, 0, 44), "4000 bytes")])])

    def test_a_slip_in_the_table_of_cpus(self):
        cases = []
        for w in WRITERS:
            whole = w.file([[sound_page(w, 1)], [sound_page(w, 1)]])
            entry, start = w.at["entry", 1], w.at["cpu", 1]
            for kind, at, value, pattern in [
                    ("bad_cpu_offset", entry, 1 << 30, f"past the file's end.*is {start}"),
                    ("bad_cpu_offset", entry, 0, "among the file's headers"),
                    ("bad_cpu_offset", entry, w.at["cpu", 0], "not moved on"),
                    ("bad_cpu_size", w.at["entry", 0] + 8, w.page_size + 128, "run into CPU 1")]:
                data = whole[:at] + w.pack("Q", value) + whole[at + 8:]
                cases.append((data, [(kind, (at, None), pattern)]))
        self.assert_findings(cases)

    def test_a_slip_in_the_headers_or_the_options(self):
        w = Writer()
        whole = w.file([[sound_page(w, 1)]])
        options, buffer, first = w.at["options"], w.at["buffer"], w.at["first options"]

        def changed(at, wrong, kind, pattern, data=whole):
            return data[:at] + wrong + data[at + len(wrong):], [(kind, (at, None), pattern)]
        self.assert_findings([
            changed(2, b"d", "unreadable", "17 08 44"),
            changed(10, b"\7", "bad_header", "character 6 or 7"),
            changed(12, b"\1", "bad_header", "says big-endian.*1048576, not 4096"),
            changed(12, b"\1", "bad_header", "says big", Writer(version=6).file([[sound_page(w, 1)]])),
            changed(13, b"\x40", "bad_header", "in bits"),
            changed(first, w.pack("Q", 0), "bad_section_offset", f"{options}, where"),
            changed(first, w.pack("Q", options + 16), "bad_section_offset", "past the 16-byte"),
            changed(options + 32, w.pack("Q", 1 << 40), "bad_section_offset", "header info"),
            changed(buffer + 6, w.pack("Q", w.at["cpu", 0]), "bad_section_offset", "flyrecord"),
            changed(w.at["entry", 0] + 8, w.pack("Q", 1 << 20), "bad_cpu_size", "at most 4096"),
            changed(whole.index(b"offset:12;") + 7, b"72", "field_outside_record", "offset:12"),
        ])

    def test_what_only_other_readers_need(self):
        w = Writer()
        whole = bytes(w.file([[sound_page(w, 1), w.page([], 0x100)]]))
        entry, start, count = w.at["entry", 0], w.at["cpu", 0], w.at["options"] + 16
        shifted = (whole[:start] + bytes(8) + whole[start:start + 8184] + whole[start + 8192:entry]
                   + w.pack("QQ", start + 8, 4096) + whole[entry + 16:])
        rows = self.findings([
            whole.replace(b"header_page", b"header-page"),
            whole.replace(w.option(16, w.pack("Q", 32)), w.option(99, bytes(8))),
            whole.replace(b"common_pid", b"thread_num", 1),
            shifted,
            whole[:count] + b"\x63" + whole[count + 1:],
            whole.replace(b"spare;", b"spare "),
            whole[:entry + 8] + w.pack("Q", 200) + whole[entry + 16:]])
        self.assertEqual([(row["severity"], row["kind"], row["events"]) for (row,) in rows], [
            ("damage", "bad_header_info", 2), ("damage", "no_header_info", 2),
            ("damage", "no_common_fields", 2), ("damage", "unaligned_cpu", 2),
            ("note", "cpu_count", 2), ("note", "unread_field", 2), ("note", "partial_page", 2)])

    def test_a_buffer_option_without_its_page_size(self):
        w = Writer()
        whole = w.file([[sound_page(w, 1)]])
        options, buffer = w.at["options"], w.at["buffer"]
        option = w.option(3, whole[buffer + 6:buffer + 21] + whole[buffer + 25:-14])
        (rows,) = self.findings([whole[:options] + w.section(0, whole[options + 16:buffer] + option + whole[-14:])])
        self.assertEqual((rows[0]["offset"], rows[0]["events"]), (buffer + 21, 2))
        self.assertIn("page size is left out", rows[0]["slip"])

    def test_a_chunk_that_cannot_be_unpacked_and_a_file_that_is_cut(self):
        w, plain = Writer(compressed=True), Writer(version=6)
        packed = w.file([[sound_page(w, time * 1000) for time in range(4)]])
        packed[w.at["chunk", 0, 1] + 5] ^= 0xFF
        cut = plain.file([[sound_page(plain, 1)]] * 3)[:-4096 - 4040]
        chunk, ending = self.findings([packed, cut])
        self.assertEqual([(row["kind"], row["offset"], row["events"]) for row in chunk],
                         [("bad_chunk", w.at["chunk", 0, 1], 4)])
        self.assertEqual([(row["kind"], row["cpu"], row["offset"], row["events"]) for row in ending],
                         [("cut_short", 1, len(cut), 3), ("cut_short", 2, len(cut), 3)])

    def test_many_of_one_slip_are_counted_not_listed(self):
        w = Writer()
        pages = [w.page([w.header(7) + w.tick()] * 100, 10**6 * time) for time in range(3)]
        (rows,) = self.findings([w.file([pages])])
        self.assertEqual((len(rows), sum(row["count"] for row in rows)), (101, 300))
        self.assertIn("and 297 more of this kind", self.ttv("check", "0.dat", status=1).stdout)


class Sound(CheckTest):
    def test_recordings_pass_with_all_their_events(self):
        recordings = [I386_LOST, NATIVE_V6, S390X_SCHED]
        out = self.ttv("check", *recordings, TWO_EVENTS, HANDMADE / "handmade-be.dat").stdout
        self.assertEqual(re.findall(r"sound trace.dat, with ([\d,]+) events", out),
                         [f"{facts(trace)['total_events']:,}" for trace in recordings] + ["2", "2"])
        self.assertIn("loss: lost_events", out)

    def test_what_is_unusual_and_allowed_passes(self):
        files = []
        for w in WRITERS:
            tick = w.record(w.tick())
            unusual = [w.header(30, 5) + w.pack("I", 9), tick, w.header(29, 1) + w.pack("I", 8) + b"junk",
                       w.header(0) + w.pack("I", 28) + w.tick(), w.record(w.tick() + bytes(40)),
                       w.header(31, 7) + w.pack("I", 100), tick, w.header(29, 0) + b"junk"]
            stale = [w.page([tick] * 3, 10**11), w.page([tick] * 3, 2 * 10**11, commit=28)]
            files.append(w.file([[w.page(unusual), w.page([], 10**11, commit=1 << 31), *stale]]))
        self.assertEqual([[(row["kind"], row["events"]) for row in rows] for rows in self.findings(files, 0)],
                         [[("lost_events", 8)]] * len(files))


class Output(CheckTest):
    def test_the_bytes_are_shown_with_the_wrong_ones_marked(self):
        out = self.ttv("check", HANDMADE / "wrong-type-len.dat", status=1).stdout
        self.assertIn("damaged trace.dat; 1 event survives", out)
        self.assertIn("wrong_type_len at byte 4112 (flyrecord, CPU 0, page 0)", out)
        self.assertRegex(out, r"\n  > +4112  e7 18 00 00 +record header: type_len 7 ")
        self.assertRegex(out, r"\n +4120  61 1e 00 00 +common_pid: 7777\n")

    def test_a_dump_accounts_for_every_byte_of_the_pages(self):
        for w in WRITERS[2:]:
            pages = [sound_page(w, 1), w.page([w.record(w.note(b"\x1b[2J" * 40))])]
            self.write("sound.dat", w.file([pages]))
            out = self.ttv("check", "--dump", "--format", "csv", "sound.dat").stdout
            rows = list(csv.DictReader(io.StringIO(out)))
            for number, page in enumerate(pages):
                shown = [row for row in rows if row["page"] == str(number)]
                data = b"".join(bytes.fromhex(row["bytes"]) for row in shown)
                self.assertEqual(data.ljust(w.page_size, b"\0"), page)
                self.assertEqual(int(shown[-1]["unpacked"] or shown[-1]["offset"]),
                                 [at for at in w.site(0, number, len(data)) if at][-1])
            self.assertIn('text: "sound"', [row["meaning"] for row in rows])
        self.assert_printable(self.ttv("check", "--dump", "sound.dat").stdout)

    def test_a_dump_stops_when_its_reader_does(self):
        process = self.start("check", "--dump", S390X_SCHED)
        self.assertIn(b"page at byte", process.stdout.readline())
        process.stdout.close()
        self.assertEqual((process.wait(), process.stderr.read()), (0, b""))

    def test_pipes_packed_files_and_archives(self):
        data = (HANDMADE / "unknown-event-id.dat").read_bytes()
        with tarfile.open(self.folder / "both.tar", "w") as archive:
            archive.add(TWO_EVENTS, "good.dat")
            archive.add(HANDMADE / "unknown-event-id.dat", "bad.dat")
        self.write("packed", gzip.compress(data))
        rows = self.records("check", "-", "packed", "both.tar", input=data, status=1)
        self.assertEqual([(row["file"], row["offset"]) for row in rows],
                         [("standard input", 4116), ("packed", 4116), ("both.tar/bad.dat", 4116)])

    def test_other_formats_and_what_is_no_trace(self):
        event = b'{"ph":"i","name":"a","ts":1,"pid":1,"tid":1}'
        sound, cut, foreign, empty = self.findings(
            [b"[" + event + b"]", b"[" + event + b"," + event[:20], b"Dear diary,\n", b""])
        self.assertEqual(sound, [])
        self.assertEqual([(row["kind"], row["offset"], row["events"]) for row in cut],
                         [("cut_short", len(event) + 2, 1)])
        self.assertEqual([row["kind"] for row in foreign + empty], ["unreadable"] * 2)
        self.assertIn("No such file", self.refusal("check", "absent.dat", status=1))

    def test_other_subcommands_point_here(self):
        self.write("stub.dat", TWO_EVENTS.read_bytes()[:14])
        self.assertIn("ttv check", self.ttv("index", HANDMADE / "options-loop.dat").stderr)
        self.assertIn("ttv check", self.refusal("index", "stub.dat", status=1))

    def test_random_damage_is_survived_and_agrees_with_the_index(self):
        files = []
        for seed in range(300):
            chance, w = random.Random(seed), Writer("<>"[seed % 2], 8, 256, 6 + seed % 3 // 2)
            data = w.file([[sound_page(w, 1), sound_page(w, 10**6)]])
            for place in chance.sample([at for at in range(10, len(data)) if any(data[at - 4:at + 1])
                                        and (seed % 5 == 0 or at >= w.at["cpu", 0])], 2):
                data[place] = chance.choice([0, 0x1B, 0xFF, chance.randrange(256)])
            files.append(data)
        damaged = [any(row["severity"] == "damage" for row in rows) for rows in self.findings(files)]
        names = [f"{number}.dat" for number in range(len(files))]
        self.assert_printable(self.ttv("check", "--dump", *names, status=1).stdout)
        passed = [name for name, is_damaged in zip(names, damaged) if not is_damaged]
        self.assertNotIn("ttv check", self.ttv("index", *passed[:10]).stderr)
