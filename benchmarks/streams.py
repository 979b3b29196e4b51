"""Self-constructing patterns, beside lifelib's HashLife and its StreamLife.

Two of them are not in Golly's collection. They are left out unless `--patterns` names their folder.
"""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import table
from .plane import lifelib
from .workloads import ours, run_once, workloads


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    for workload in workloads("stream"):
        if not workload.source.exists():
            yield workload.name, f"{workload.other_file} was not found", "", "", "", ""
            continue
        path = folder / f"{workload.name}.mc"
        path.write_bytes(gzip.decompress(workload.source.read_bytes()))
        run_once(workload)  # which compiles its kernels
        one, two = ours(workload, {}, {"threads": 2}, turns=2)
        peers = [lifelib(path, workload, one.seconds, layers=layers) for layers in (1, -1)]
        yield (
            *(workload.name, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s"),
            *(f"{seconds:.2f} s" for seconds in peers),
            f"{min(peers) / one.seconds:.1f}×",
        )


def run() -> None:
    header = ("Workload", "One thread", "Two", "lifelib's HashLife", "StreamLife", "Lead on one")
    with tempfile.TemporaryDirectory() as folder:
        table("Glider streams", header, rows(Path(folder)))
