"""Run the named groups, or all of them, and print the tables of docs/performance.md."""

import sys
from importlib import import_module

GROUPS = ("exercise", "boards", "plane", "symmetric", "formats", "challenge", "viewing", "search")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No group {unknown.pop()}. The groups are {', '.join(GROUPS)}.")
    for group in sys.argv[1:] or GROUPS:
        import_module(f"benchmarks.{group}").run()
