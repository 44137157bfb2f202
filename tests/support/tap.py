"""tap.py FILE [PATTERN...]: run a file's unittest cases, and report each to meson as a TAP line."""

import sys
import unittest
from pathlib import Path


def cases_in(suite):
    for item in suite:
        yield from cases_in(item) if isinstance(item, unittest.TestSuite) else [item]


def run_case(number, case):
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    for part, trace in result.errors + result.failures:
        print(f"{part}\n{trace}", file=sys.stderr)
    verdict = "ok" if result.wasSuccessful() else "not ok"
    skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
    print(f"{verdict} {number} - {case.id()}{skip}", flush=True)
    return result.wasSuccessful()


def main(file, *patterns):
    path = Path(file)
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    cases = list(cases_in(loader.discover(str(path.parent), path.name)))
    if not cases:
        return f"no tests in {file}"
    print(f"1..{len(cases)}")
    results = [run_case(number, case) for number, case in enumerate(cases, 1)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
