"""Help, usage errors, and output that cannot be delivered."""

import re

from harness import I386_LOST, ROOT, TWO_EVENTS, TtvTest

SUBCOMMANDS = ["render", "index", "info", "sql", "threads", "cache"]
ENDLESS_QUERY = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"

MISTAKES = [
    (["--frobnicate"], "unknown option --frobnicate"),
    (["info", "-Z"], "unknown option -Z"),
    (["info", "--fromat", "csv"], "did you mean --format?"),
    (["threads", "--tid", "1"], "did you mean -t?"),
    (["stats", "--pid=1"], "did you mean -p?"),
    (["info", "--format"], "--format needs a value"),
    (["info", "--format", "xml"], "table, csv or json"),
    (["info", "--help=me"], "--help takes no value"),
    (["threads", "-q", "SELECT 1"], "unknown option -q"),
    (["sql", TWO_EVENTS], "needs a query"),
    (["render", "--size", "80"], "COLUMNSxROWS"),
    (["render", "--size", "0x0"], "COLUMNSxROWS"),
    (["render", "--size", "99999999999x24"], "COLUMNSxROWS"),
    (["cache"], "list or clear"),
    (["cache", "purge"], "list or clear"),
    (["help", "thraeds"], "did you mean threads?"),
    (["help", "frobnicate"], "'ttv help' lists them"),
    (["help", "sql", "info"], "one subcommand"),
    (["thraeds", TWO_EVENTS], "did you mean threads?"),
]


class Help(TtvTest):
    def test_help_lists_the_subcommands(self):
        run = self.ttv("--help")
        self.assertRegex(run.stdout, r"\AUsage: ttv ")
        self.assertEqual(run.stderr, "")
        for name in SUBCOMMANDS:
            self.assertRegex(run.stdout, rf"\n  {name} +\w")

    def test_each_subcommand_has_its_own_help(self):
        for name in SUBCOMMANDS:
            with self.subTest(name):
                self.assertRegex(self.ttv(name, "-h").stdout, rf"(?s)\AUsage: ttv {name} .*--help")

    def test_help_is_also_a_subcommand(self):
        overview = self.ttv("help").stdout
        self.assertEqual(overview, self.ttv("--help").stdout)
        names = re.findall(r"^  ([a-z]+) +[A-Z]", overview, re.MULTILINE)
        self.assertLessEqual({*SUBCOMMANDS, "latency", "help"}, set(names))
        for name in names:
            with self.subTest(name):
                self.assertEqual(self.ttv("help", name).stdout, self.ttv(name, "--help").stdout)

    def test_version_is_the_projects(self):
        version = re.search(r"\bversion: '(.*?)'", (ROOT / "meson.build").read_text())[1]
        self.assertEqual(self.ttv("--version").stdout, f"ttv {version}\n")

    def test_a_mistake_is_explained_in_one_line(self):
        for arguments, explanation in MISTAKES:
            with self.subTest(arguments):
                (line,) = self.refusal(*arguments, status=2).splitlines()
                self.assertIn(explanation, line)


class Output(TtvTest):
    def test_a_closed_pipe_ends_the_run_quietly(self):
        for form in ("table", "csv", "json"):
            with self.subTest(form):
                process = self.start("sql", TWO_EVENTS, "-q", ENDLESS_QUERY, "--format", form)
                self.assertTrue(process.stdout.readline())
                process.stdout.close()
                self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))

    def test_a_full_device_is_an_error(self):
        for command in (["--help"], ["info", I386_LOST], ["sql", TWO_EVENTS, "-q", ENDLESS_QUERY]):
            with self.subTest(command[0]), open("/dev/full", "wb") as full:
                self.assertEqual(self.refusal(*command, status=1, stdout=full),
                                 "ttv: cannot write the output: No space left on device\n")
