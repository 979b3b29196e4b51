"""Run the named groups, or all of them, and print the tables of docs/performance.md."""

import compileall
import signal
import sys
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
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No group {unknown.pop()}. The groups are {', '.join(GROUPS)}.")
    # As pip does: an editable install with no bytecode would compile its source at each start.
    compileall.compile_dir(Path(hyperlife.__file__).parent, quiet=1)
    # A background job ignores Ctrl-C, and so would the commands that are sent one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for group in sys.argv[1:] or GROUPS:
        import_module(f"benchmarks.{group}").run()
