"""tally.py TESTLOG.JSON: count the test cases in meson's log, which itself counts only programs."""

import json
import re
import sys

# As TAP prints a case, or as cmocka does by default.
PASSED = re.compile(r"^(ok \d+(?!.*# SKIP)|\[ +OK \])", re.MULTILINE)
FAILED = re.compile(r"^(not ok \d+|\[ +FAILED +\])", re.MULTILINE)


def main(log_path):
    passed = failed = 0
    with open(log_path, encoding="utf-8") as log:
        for program in map(json.loads, log):
            output = program.get("stdout", "")
            passed += len(PASSED.findall(output))
            # A program that crashed has failed, though it could not say so.
            failed += len(FAILED.findall(output)) or program["result"] not in ("OK", "SKIP")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
