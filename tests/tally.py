"""Prints `N passed, N failed` for the Meson test logs named on the command line.

A cmocka or unittest program counts as the tests in it, anything else as one test.
"""
import json
import re
import sys


def tally(record):
    output = record.get("stdout", "") + record.get("stderr", "")
    if record["result"] == "SKIP":
        return 0, 0
    ran = sum(map(int, re.findall(r"^(?:Ran|\[=+\](?: \w+:)?) (\d+) test(?:s? in|\(s\) run)", output, re.M)))
    skipped = sum(map(int, re.findall(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.M)))
    failed = 0
    if record["result"] not in ("OK", "EXPECTEDFAIL"):
        failed = max(1, len(set(re.findall(r"^(?:FAIL:|ERROR:|\[  FAILED  \]) (\w+)(?: \(|$)", output, re.M))))
    return max(0, max(ran, 1) - skipped - failed), failed


def main(paths):
    counts = []
    for path in paths:
        with open(path, encoding="utf-8") as log:
            counts += [tally(json.loads(line)) for line in log]
    print(f"{sum(passed for passed, _ in counts)} passed, {sum(failed for _, failed in counts)} failed")


if __name__ == "__main__":
    main(sys.argv[1:])
