"""Makes disks that really fill up, and permissions that really hold."""

import ctypes
import os
import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress

_VERSION_3, _OVERRIDES_PERMISSIONS = 0x20080522, 0b10  # linux/capability.h


@contextmanager
def small_disk(folder):
    """Yields `full(room)`, a context in which only that many more bytes fit under the folder."""
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        yield _files_limited
        return
    try:
        yield lambda room=0: _filled(folder, room)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(folder, room):
    ballast = folder / "ballast"
    # The app may be writing too, so the free space cannot be known beforehand.
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while file.write(bytes(shutil.disk_usage(folder).total)):
                pass
        file.truncate(max(0, file.tell() - room))
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def _files_limited(room=0):
    """Stands in for a full disk where mounting is not allowed: no file may grow past `room`."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            if path.exists():
                path.chmod(mode)


@contextmanager
def as_ordinary_user():
    """Makes root obey permissions, in this thread and those that it starts."""
    if os.geteuid():
        yield
        return
    libc = ctypes.CDLL(None)
    header, sets = (ctypes.c_uint32 * 2)(_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_OVERRIDES_PERMISSIONS
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        libc.capset(header, sets)
