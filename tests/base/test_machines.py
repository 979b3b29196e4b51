"""The limits that a container sets."""

import pytest

from hyperlife import Universe
from hyperlife._base import threads
from hyperlife._base.machine import container_cores, container_room


def machine(root, membership, files):
    named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **named}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, ()),
        ("0::/", {"cpu.max": "50000 100000"}, (1,)),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, (3,)),
        (
            "3:cpu,cpuacct:/docker/1\n2:cpuset:/",
            {"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000},
            (2,),
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, ()),
    ],
)
def test_a_processor_quota_is_found(membership, files, cores, tmp_path):
    assert container_cores(machine(tmp_path, membership, files)) == cores


def test_the_default_threads_keep_within_the_quota(monkeypatch):
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "container_cores", lambda: (5, 3))
    assert Universe("glider").threads == 3


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/",
            {"memory.max": "max", "memory.high": 1000, "memory.stat": "anon 100\nshmem 200"},
        ),
        (
            "0::/",
            {"memory.max": 1000, "memory.high": 5000, "memory.stat": "anon 300\nfile 600"},
        ),
        (
            "4:memory:/job",
            {
                "memory/job/memory.limit_in_bytes": 1000,
                "memory/job/memory.stat": "shmem 50\ntotal_rss 100\ntotal_shmem 200",
            },
        ),
    ],
)
def test_memory_ends_at_the_lower_limit_and_shared_memory_is_taken(membership, files, tmp_path):
    assert min(container_room(machine(tmp_path, membership, files))) == 700
