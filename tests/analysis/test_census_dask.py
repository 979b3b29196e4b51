"""A real scheduler and real workers, each a process of its own, on loopback."""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from census_support import (
    running_census,
    scheduler,
    soups_in,
    wait_for,
    worker,
)
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, census
from hyperlife._analysis import workers

IMPATIENT_DASK = """
import dask, dask.__main__
dask.config.set({"distributed.scheduler.allowed-failures": 0})
dask.__main__.main()
"""


def test_a_cluster_gives_the_same_census_even_when_a_worker_is_killed(tmp_path, monkeypatch):
    expected = census(30_000, seed=3)
    with scheduler() as (_, address), worker(address) as doomed, worker(address):
        flags = ("--soups", 3000, "--json", "--rule", 4555, "-d", 3)
        remote = hyperlife("census", *flags, "--scheduler", address)
        assert (remote.stdout, remote.stderr) == (hyperlife("census", *flags).stdout, "")
        assert json.loads(remote.stdout)["soups"] == 3000

        for soups, options in ((60, {"seed": "k_abc", "symmetry": "D8_1"}), (["acorn", "3o!"], {})):
            assert census(soups, scheduler=address, **options) == census(soups, **options)

        def kill_midway(done):
            if done > 5000:
                doomed.kill()

        monkeypatch.setattr(workers.DaskWorkers, "seconds_a_batch", 0.1)
        found = census(
            30_000, seed=3, scheduler=address, output=tmp_path / "results", progress=kill_midway
        )
        assert doomed.poll() is not None
        assert found == expected

        monkeypatch.setattr(workers, "_version", lambda: "0.0")
        with pytest.raises(HyperlifeError, match=r"not 0\.0"):
            census(10, scheduler=address)


def test_a_batch_that_dask_gives_up_is_submitted_again(monkeypatch):
    patience = (sys.executable, "-c", IMPATIENT_DASK)
    with (
        scheduler(patience) as (_, address),
        worker(address) as doomed,
        closing(workers.DaskWorkers(address)) as cluster,
    ):

        def fatal_to_one(pause, pid=doomed.pid):
            return os._exit(1) if os.getpid() == pid else "done"

        first = cluster.start(fatal_to_one)
        doomed.wait(60)
        with worker(address):
            assert first() == "done"
            monkeypatch.setattr(workers, "_MOST_SUBMISSIONS", 1)
            with pytest.raises(HyperlifeError, match="enough memory"):
                cluster.start(lambda pause: os._exit(1))()


def test_a_census_waits_for_workers_and_reports_a_lost_scheduler(tmp_path):
    path = tmp_path / "results"
    with ExitStack() as stack:
        doomed, address = stack.enter_context(scheduler())
        client = stack.enter_context(
            running_census("--soups", "1e9", "-o", path, "--scheduler", address)
        )
        assert "no workers" in client.stderr.readline()
        stack.enter_context(worker(address))
        wait_for(lambda: soups_in(path) > 0)
        doomed.kill()
        assert client.wait(60) == 3
        assert client.stderr.read() == f"Lost the Dask scheduler at '{address}'.\n"
    goal = soups_in(path) + 100
    assert census(goal, output=path) == census(goal)


def test_an_unreachable_scheduler_gets_one_line():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert_refused(hyperlife("census", "--scheduler", address), address, status=3)


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
def test_a_port_that_is_not_dasks_is_unreachable(reply, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_TO_CONNECT", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(census, 1, scheduler=f"127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as connection:
            connection.sendall(reply)
            with pytest.raises(HyperlifeError, match="Cannot reach"):
                attempt.result(30)


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(ValueError, match="not an address"):
        census(1, scheduler=address)
