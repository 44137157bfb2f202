"""SQL can only read, and a wrong query is explained."""

from harness import TWO_EVENTS, TtvTest

WRITES = [
    "DELETE FROM event",
    "UPDATE thread SET name = 'x'",
    "INSERT INTO machine VALUES (9, 'x')",
    "DROP TABLE event",
    "DROP VIEW thread_track",
    "ALTER TABLE event RENAME TO other",
    "CREATE TABLE mine (x)",
    "CREATE TEMP TABLE mine AS SELECT * FROM event",
    "CREATE VIEW mine AS SELECT 1",
    "WITH one AS (SELECT 1) DELETE FROM event",
    "PRAGMA query_only = 0",
    "PRAGMA writable_schema = 1",
    "ATTACH 'made.db' AS other",
    "VACUUM INTO 'made.db'",
    "SELECT load_extension('./absent')",
    "SELECT 1; ATTACH 'made.db' AS other",
]


class Guards(TtvTest):
    def complaint(self, query):
        return self.refusal("sql", TWO_EVENTS, "-q", query, status=2)

    def test_nothing_can_be_written_or_attached(self):
        for statement in WRITES:
            with self.subTest(statement):
                self.complaint(statement)
                self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(self.value(TWO_EVENTS, "SELECT count(*) FROM event"), 2)

    def test_a_refusal_says_what_is_allowed(self):
        self.assertIn("can only read", self.complaint("ATTACH 'made.db' AS other"))

    def test_every_way_to_read_is_allowed(self):
        for query in [
            "SELECT count(*) FROM event; -- a comment",
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT 2 FROM n) SELECT max(i) FROM n",
            "SELECT count(*) FROM json_each('[5, 6]')",
            "SELECT count(*) FROM pragma_table_info('machine')",
        ]:
            with self.subTest(query):
                self.assertEqual(self.value(TWO_EVENTS, query), 2)

    def test_a_wrong_column_is_pointed_at_with_the_nearest_name(self):
        self.assertEqual(self.complaint("SELECT ts, nmae FROM event").splitlines(), [
            "ttv: column 12: no such column: nmae; did you mean name?",
            "  SELECT ts, nmae FROM event",
            "             ^",
        ])

    def test_a_wrong_table_gets_the_nearest_name(self):
        self.assertRegex(self.complaint("SELECT * FROM slices"),
                         r"column 15: .*did you mean slice\?")

    def test_a_fault_on_a_later_line_names_the_line(self):
        self.assertIn("line 2, column 1", self.complaint("SELECT 1,\nFROM event"))

    def test_a_quoted_slip_is_not_taken_for_a_string(self):
        self.assertIn("no such column", self.complaint('SELECT "nmae" FROM event'))

    def test_no_statement_or_two(self):
        self.assertIn("empty", self.complaint(" "))
        self.assertIn("only one statement", self.complaint("SELECT 1; SELECT 2"))

    def test_a_failure_while_running(self):
        self.assertIn("overflow", self.complaint("SELECT abs(-9223372036854775807 - 1)"))

    def test_deep_nesting_is_refused(self):
        self.assertRegex(self.complaint("SELECT " + "-(" * 5000 + "1" + ")" * 5000),
                         "overflow|too large|limit")
