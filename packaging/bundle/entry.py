"""Where a bundle starts. It makes the frozen program behave as the app expects Python to."""

import ctypes
import os
import platform
import runpy
import shutil
import subprocess
import sys
from collections.abc import MutableMapping, Sequence
from pathlib import Path

# Our OpenSSL looks for certificates where the build machine kept them.
CERTIFICATES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Arch
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora
    "/etc/ssl/ca-bundle.pem",  # openSUSE
    "/etc/ssl/cert.pem",  # macOS
)
DIALOGS = (("zenity", "--error", "--text"), ("kdialog", "--error"), ("xmessage", "-center"))
OLD_PROCESSOR = "companion: This computer's processor is too old: Companion needs one with SSE4.2."
_SSE4_2 = 1 << 20


def mend_environment(
    environment: MutableMapping[str, str], certificates: Sequence[str] = CERTIFICATES
) -> None:
    """The browser and the sound player inherit it, and would break on our libraries."""
    if sys.platform == "linux":
        environment.pop("LD_LIBRARY_PATH", None)  # this process has read it already
        if original := environment.pop("LD_LIBRARY_PATH_ORIG", None):
            environment["LD_LIBRARY_PATH"] = original
    environment["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so our own children set the path again
    if found := next((path for path in certificates if Path(path).is_file()), None):
        environment.setdefault("SSL_CERT_FILE", found)


def is_processor_too_old() -> bool:
    """Qt and NumPy would abort on it. glibc knows: see <sys/platform/x86.h>."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return False
    leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    leaf.restype = ctypes.POINTER(ctypes.c_uint * 8)  # EAX to EDX as present, then as usable
    return not leaf(0).contents[6] & _SSE4_2


def show(problem: str) -> None:
    """Whoever clicked an icon has no terminal in which to read why nothing opened."""
    for program, *options in DIALOGS:
        if shutil.which(program):
            subprocess.run([program, *options, problem.removeprefix("companion: ")])
            return


def main() -> None:
    mend_environment(os.environ)
    is_clicked = not sys.argv[1:] and not os.isatty(2)
    module = "companion"
    if sys.argv[1:3] == ["-P", "-m"] and sys.argv[3:]:  # how the app starts its children
        module = sys.argv[3]
        del sys.argv[1:4]
    try:
        if is_processor_too_old():
            sys.exit(OLD_PROCESSOR)
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if is_clicked and isinstance(ending.code, str):
            show(ending.code)
        raise


if __name__ == "__main__":
    main()
