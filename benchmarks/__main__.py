"""Run the named groups, or all of them, and print the tables of docs/performance.md."""

import argparse
import compileall
import os
import signal
from importlib import import_module
from pathlib import Path

import hyperlife

# A group is a module with `run()`.
GROUPS = [
    file.stem
    for file in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if "\ndef run()" in file.read_text(encoding="utf-8")
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--patterns", type=Path, help="the folder of the patterns that Golly lacks")
    chosen = parser.parse_args()
    if unknown := set(chosen.groups) - set(GROUPS):
        parser.error(f"no group {unknown.pop()}. The groups are {', '.join(GROUPS)}.")
    if chosen.patterns:  # for this process and its children
        os.environ["OTHER_PATTERNS"] = str(chosen.patterns.resolve())
    # As pip does: an editable install with no bytecode would compile its source at each start.
    compileall.compile_dir(Path(hyperlife.__file__).parent, quiet=1)
    # A background job ignores Ctrl-C, and so would the commands that are sent one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for group in chosen.groups or GROUPS:
        import_module(f"benchmarks.{group}").run()
