"""The tables take shortcuts on constraints and orderings, which must never change the answer.

A unary plus hides a column from SQLite's planner, so `+ts > 5` is checked on every row.
"""

from harness import ENCODER, I386_LOST, S390X_SCHED, TtvTest

TABLES = {
    "event": (I386_LOST, "id ts cpu utid name"),
    "sched": (I386_LOST, "id ts dur cpu utid"),
    "thread_state": (I386_LOST, "id ts dur cpu utid state"),
    "slice": (S390X_SCHED, "id ts dur track_id name"),
    "counter": (S390X_SCHED, "id ts track_id"),
    "thread": (I386_LOST, "utid tid upid"),
    "thread_name": (I386_LOST, "utid ts"),
    "process": (I386_LOST, "upid pid"),
    "track": (I386_LOST, "id utid"),
}

# {c} is the column, and {v} a value that it holds.
CONDITIONS = ["{c} = {v}", "{c} < {v}", "{c} <= {v}", "{c} > {v}", "{c} >= {v}", "{c} != {v}",
              "{c} IS {v}", "{c} IS NULL", "{c} = NULL", "{c} IN ({v}, 0, 1)",
              "{c} BETWEEN {v} AND {v}", "{c} > {v} AND {c} < {v}", "{c} < {v} OR {c} > {v}"]
NUMBER_CONDITIONS = ["{c} = {v}.0", "{c} = {v}.5", "{c} > {v} - 0.5", "{c} < {v} + 0.5", "{c} = -1",
                     "{c} >= {v} AND {c} < {v} + 5000000", "{c} = {v} + (1 << 32)", "{c} < 'text'",
                     "{c} > 9223372036854775807", "{c} < -9223372036854775808", "{c} < 1e300"]
TEXT_CONDITIONS = ["{c} = upper({v}) COLLATE NOCASE", "{c} = 'no such name'", "{c} GLOB 's*'"]


class Pushdown(TtvTest):
    def middle_values(self, trace, table, columns):
        """A value from the middle of each column, as an SQL literal."""
        return self.row(trace, "SELECT " + ", ".join(f"""(
            SELECT quote({column}) FROM {table} WHERE +{column} IS NOT NULL ORDER BY +{column}
            LIMIT 1 OFFSET (SELECT count({column}) / 2 FROM {table}))""" for column in columns))

    def assert_same_selection(self, trace, table, key, conditions):
        """`conditions` holds pairs: one that can be pushed down, and its hidden twin."""
        def digest(condition):
            return f"(SELECT count(*) || ' ' || total({key} % 9973) FROM {table} WHERE {condition})"

        digests = self.rows(trace, "VALUES " + ", ".join(
            f"({digest(pushed)}, {digest(hidden)})" for pushed, hidden in conditions))
        for (condition, _), (pushed, hidden) in zip(conditions, digests, strict=True):
            with self.subTest(table=table, where=condition):
                self.assertEqual(pushed, hidden)
        self.assertGreater(len(set(digests)), 1)

    def test_a_constraint_on_one_column(self):
        for table, (trace, names) in TABLES.items():
            columns = names.split()
            values = self.middle_values(trace, table, columns)
            self.assert_same_selection(trace, table, columns[0], [
                (form.format(c=column, v=value), form.format(c="+" + column, v=value))
                for column, value in zip(columns, values)
                for form in CONDITIONS + (TEXT_CONDITIONS if "'" in value else NUMBER_CONDITIONS)])

    def test_constraints_on_two_columns(self):
        for table, (trace, names) in TABLES.items():
            columns = names.split()
            pairs = list(zip(columns, self.middle_values(trace, table, columns)))
            self.assert_same_selection(trace, table, columns[0], [
                (f"{a} = {x} AND {b} {test} {y}", f"+{a} = {x} AND +{b} {test} {y}")
                for a, x in pairs for b, y in pairs for test in (">=", "<")])

    def test_deep_call_stacks(self):
        columns = ["id", "ts", "dur", "track_id", "name", "depth", "parent_id"]
        self.assert_same_selection(ENCODER, "slice", "id", [
            (f"{column} {test} {value}", f"+{column} {test} {value}")
            for column, value in zip(columns, self.middle_values(ENCODER, "slice", columns))
            for test in ("=", ">")])

    def test_ordering(self):
        for table in ("event", "sched", "thread_state", "slice", "counter"):
            for column, direction in [("ts", "ASC"), ("ts", "DESC"), ("id", "ASC")]:
                with self.subTest(table=table, by=f"{column} {direction}"):
                    values = self.column(
                        S390X_SCHED, f"SELECT {column} FROM {table} ORDER BY {column} {direction}")
                    self.assertGreater(len(values), 1)
                    self.assert_same_rows(values, sorted(values, reverse=direction == "DESC"))

    def test_a_join_on_a_range_of_time(self):
        query = """
            SELECT s.id, count(*) FROM sched s JOIN event e
            ON {0}e.cpu = s.cpu AND {0}e.ts >= s.ts AND {0}e.ts < s.ts + s.dur
            GROUP BY s.id ORDER BY s.id"""
        joined = self.rows(I386_LOST, query.format(""))
        self.assertGreater(len(joined), 100)
        self.assert_same_rows(joined, self.rows(I386_LOST, query.format("+")))
