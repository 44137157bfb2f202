"""CTF's packets and stream files: their order, what the tracer lost, and damage."""

import os
import struct

from ctf import HEADER_SIZE, event, metadata, packet, recording, write_trace
from harness import TtvTest, tool

TICKS = metadata({"app:tick": "u32 n;"})
EVENT_SIZE = 9


def ticks(first, **more):
    """A packet of three events, whose times are their numbers."""
    return packet([event(0, n, "I", n) for n in range(first, first + 3)], first, first + 5, **more)


def changed(data, offset, patch):
    return data[:offset] + patch + data[offset + len(patch):]


class Streams(TtvTest):
    def read(self, trace):
        return (self.column(trace, "SELECT field(id, 'n') FROM event"),
                self.rows(trace, "SELECT kind, count, detail FROM problem"))

    def test_split_files_rotated_chunks_and_repeated_packets_are_one_stream(self):
        write_trace(self.folder / "t/new", TICKS, ch_0_0=ticks(30, sequence=2, discarded=7),
                    ch_0_1=ticks(20, sequence=1, discarded=4), README=b"notes on this run")
        write_trace(self.folder / "t/old", TICKS,
                    ch_0_0=ticks(10, padding=20) + ticks(20, sequence=1, discarded=4))
        numbers, problems = self.read("t")
        self.assertEqual(numbers, [10, 11, 12, 20, 21, 22, 30, 31, 32])
        self.assertEqual([row[:2] for row in problems],
                         [("foreign_file", 1), ("lost_events", 4), ("lost_events", 3)])

    def test_padding_that_an_archive_keeps_as_a_hole(self):
        padding = 1 << 16
        data = ticks(10, padding=padding)
        folder = write_trace(self.folder / "t", TICKS, ch_0=data[:-padding])
        os.truncate(folder / "ch_0", len(data))
        tool("tar", "--sparse", "-cf", "t.tar", "t", cwd=self.folder)
        self.assertEqual(self.read("t.tar"), ([10, 11, 12], []))

    def test_lost_packets_and_an_overwritten_start(self):
        write_trace(self.folder / "t", TICKS, ch_0=ticks(10, sequence=5, discarded=90)
                    + ticks(50, sequence=8, discarded=90))
        self.assertEqual(self.rows("t", "SELECT kind, count, ts FROM problem"),
                         [("lost_events", None, 15)])

    def test_a_recording_that_discarded_most_events(self):
        trace, facts = recording("ust-discarded")
        self.assertEqual(self.row(trace, """SELECT (SELECT count(*) FROM event), sum(count), count(*)
                                            FROM problem WHERE kind = 'lost_events'"""),
                         (facts["total_events"], facts["discarded_events"], facts["discard_warnings"]))

    def test_times_wrap_and_the_extended_header_sets_them(self):
        far = 5 << 32
        events = [event(0, 2**32 - 1, "I", 1), event(0, 2**32 + 1, "I", 2),
                  struct.pack("<BIQI", 255, 0, far, 3), event(0, far + 9, "I", 4)]
        write_trace(self.folder / "t", TICKS, ch_0=packet(events, 2**31, 0))
        self.assertEqual(self.column("t", "SELECT ts FROM event"),
                         [2**32 - 1, 2**32 + 1, far, far + 9])

    def test_damage_loses_only_what_it_touches(self):
        def stream(cpu):
            return b"".join(ticks(100 * cpu + 10 * n, cpu=cpu, sequence=n) for n in range(3))

        second = len(ticks(0))
        event_2 = second + HEADER_SIZE + EVENT_SIZE
        trace = write_trace(
            self.folder / "t", TICKS,
            cut=stream(1)[:event_2 + 4],
            magic=changed(stream(2), second, b"junk"),
            id=changed(stream(3), event_2, b"\x63"),
            time=changed(stream(4), event_2 + 4, b"\x7f"),
            size=changed(stream(5), second + 45, b"\1"),
            first=changed(stream(6), 0, bytes(20)))
        (trace / "index").mkdir()
        (trace / "index/gone.idx").write_bytes(bytes(88))
        numbers, problems = self.read(trace)
        lost = {111, 112, 120, 121, 122, 210, 211, 212, 311, 312, 411, 412, 600, 601, 602}
        self.assertEqual(numbers, [n for n in range(100, 700)
                                   if n % 100 < 30 and n % 10 < 3 and n not in lost])
        self.assertCountEqual([(kind, *detail.split(": ")[:2]) for kind, _, detail in problems], [
            ("missing_stream", "gone", "it is missing, though its index is there"),
            ("cut_short", "cut", f"at byte {event_2 + 4}"),
            ("bad_packet", "magic", f"at byte {second}"),
            ("bad_record", "id", f"at byte {event_2}"),
            ("bad_record", "time", f"at byte {event_2}"),
            ("cut_short", "size", f"at byte {3 * second}"),
            ("bad_packet", "first", "at byte 0")])

    def test_a_damaged_event_class_leaves_the_others(self):
        text = metadata({"broken": "u32 ?;", "app:tick": "u32 n;"})
        write_trace(self.folder / "t", text, ch_0=packet([event(1, 1, "I", 7)], 0, 9))
        line = text.count("\n") - 1
        self.assertEqual(self.read("t"), ([7], [
            ("bad_metadata", 1, f"metadata: line {line}: expected a name, and found '?'")]))

    def test_an_event_larger_than_the_window_is_cut_to_a_payload(self):
        write_trace(self.folder / "t", metadata({"big": "string s; u32 n;"}), ch_0=packet(
            [event(0, 1, "300001sI", b"x" * 300_000, 1), event(0, 2, "2sI", b"y", 2)], 0, 9))
        self.assertEqual(self.rows("t", """SELECT field(id, 'n'), length(field(id, 's')),
                                                  (SELECT kind FROM problem) FROM event"""),
                         [(1, 65_527, "long_event"), (2, 1, "long_event")])

    def test_a_trace_for_each_of_many_processes(self):
        for pid in range(1, 101):
            write_trace(self.folder / f"t/app-{pid}",
                        metadata({"app:tick": "u32 n;"}, context="i32 _vtid; u64 _ip;",
                                 env=f"vpid = {pid};", uuid=pid),
                        ch_0=packet([event(0, pid, "iQI", pid + 1000, 5, pid)], pid, pid))
        self.assertEqual(self.rows("t", """SELECT pid, tid, text, field(id, 'ip') FROM event
                                           JOIN thread USING (utid) JOIN process USING (upid)"""),
                         [(pid, pid + 1000, f"n={pid} context.ip=5", 5) for pid in range(1, 101)])


class Firmware(TtvTest):
    """barectf and Zephyr record neither a CPU nor a thread."""

    METADATA = """/* CTF 1.8 */
        typealias integer { size = 8; } := u8;
        typealias integer { size = 32; } := u32;
        trace { byte_order = le; };
        stream {
            packet.context := struct { u32 timestamp_begin, timestamp_end, packet_size, events_discarded; };
            event.header := struct { u32 timestamp; u8 id; };
        };
        event { name = button; id = 0; fields := struct { u8 pin; }; };
        event { name = packet_sent; id = 1; fields := struct { u8 size; }; };
    """

    def packet(self, id, times, end, discarded=0):
        return (struct.pack("<4I", times[0], end, 8 * (16 + 6 * len(times)), discarded)
                + b"".join(struct.pack("<IBB", ts, id, 3) for ts in times))

    def test_each_stream_has_a_row_with_its_events_and_its_gaps(self):
        trace = write_trace(self.folder / "t", self.METADATA, keys=self.packet(0, [1000, 900000], 900000),
                            radio=self.packet(1, [2000, 300000], 600000, 4) + self.packet(1, [700000], 700000, 4))
        self.assertEqual(self.rows(trace, """SELECT thread.name, tid, event.name, count(*)
                                             FROM event JOIN thread USING (utid) GROUP BY 1"""),
                         [("keys", -2, "button", 2), ("radio", -3, "packet_sent", 3)])
        screen = "\n".join(self.render(trace)[3:5])
        self.assertRegex(screen, "(?m)keys[^╱]*?╷button[^╱\n]*$")
        self.assertRegex(screen, "radio.*╷packet_sent.*╱")
