"""Keeping a copy of Terraform's standard error, the only place where a provider's panic shows."""

import fcntl
import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

VARIABLE = "MOCKARM_TERRAFORM_ERRORS"
_KEPT_BYTES = 256 * 1024


def start(path: str) -> None:
    """From now on, this process's standard error also goes to the file, through a `tee` that ends when it does."""
    tee = shutil.which("tee", path=os.defpath)
    if not tee or not os.path.isfile(path):
        return
    reading, writing = os.pipe()
    with open(path, "rb") as copy:
        fcntl.flock(copy, fcntl.LOCK_SH)  # Held by tee, so that `read` can tell when it has passed everything on.
        os.set_inheritable(copy.fileno(), True)
        streams = [(os.POSIX_SPAWN_DUP2, reading, 0), (os.POSIX_SPAWN_DUP2, 2, 1)]
        # Deaf to signals, since Terraform still has things to say after Ctrl-C.
        deaf = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
        os.posix_spawn(tee, [tee, "-a", path], {}, file_actions=streams, setsigmask=deaf)
    os.dup2(writing, 2)
    os.close(reading)
    os.close(writing)


def read(path: Path) -> str:
    """The end of the copy. A Terraform that was left running in the background is not waited for."""
    with path.open("rb") as copy:
        for _ in range(200):
            with suppress(BlockingIOError):
                fcntl.flock(copy, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.005)
        copy.seek(max(0, path.stat().st_size - _KEPT_BYTES))
        return copy.read().decode(errors="replace")
