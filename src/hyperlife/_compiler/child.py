"""Compiles in a child process, which can be stopped at once and whose memory is then given back."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable

# Begins the compiler's answer, whatever else its process printed first.
_MARK = b"\0hyperlife kernel\0"


class Compilation:
    """Starts at once. `keep` gets the object code, on another thread, if there is any."""

    def __init__(self, module: str, constant: Hashable, keep: Callable[[bytes], None]) -> None:
        if not sys.executable or getattr(sys, "frozen", False):
            raise RuntimeError("there is no Python to start")
        self._code: bytes | None = None
        self._complaint = b""
        self._owner = os.getpid()
        self._done = threading.Event()
        request = pickle.dumps(constant)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module, str(self._owner)],
            # The child optimises the whole module once, so Numba need not do each function.
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
                "NUMBA_OPT": "0",
                "NUMBA_DISABLE_JIT": "0",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, args=(request, keep), daemon=True).start()
        atexit.register(self._stop)

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    def result(self) -> bytes:
        """Wait for the object code."""
        try:
            while not self._done.wait(0.1):  # on Windows, Ctrl-C cannot end a wait
                pass
        finally:
            self._stop()
            atexit.unregister(self._stop)
        if self._code is None:
            raise RuntimeError(self._complaint.decode(errors="replace"))
        return self._code

    def _listen(self, request: bytes, keep: Callable[[bytes], None]) -> None:
        try:
            answer, self._complaint = self._child.communicate(request)
            if not self._child.returncode and _MARK in answer:
                self._code = answer.partition(_MARK)[2]
                keep(self._code)
        finally:
            self._done.set()

    def _stop(self) -> None:
        if os.getpid() == self._owner and not self.is_done:
            self._child.kill()
            self._done.wait(5)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its child, so the child watches."""
    if sys.platform == "win32":  # where an orphan keeps its parent's number
        from contextlib import suppress

        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        starter, never = os.getppid(), threading.Event()
        while os.getppid() == starter and _exists(parent):
            never.wait(0.1)
    os._exit(1)


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=(int(sys.argv[2]),), daemon=True).start()
    gc.disable()  # Numba makes many objects, and the process is short-lived
    request = pickle.load(sys.stdin.buffer)
    from .compiler import object_code

    sys.stdout.buffer.write(_MARK + object_code(sys.argv[1], request))
    sys.stdout.buffer.flush()
    os._exit(0)  # taking Numba down in good order is a tenth of a compile
