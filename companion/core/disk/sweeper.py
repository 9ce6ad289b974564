"""The child process that deletes an export's temporary file if the app is killed meanwhile."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # these often reach the app's children too
        if number := getattr(signal, name, None):
            signal.signal(number, signal.SIG_IGN)
    os.read(0, 1)  # nothing is sent, so this returns when the app's end of the pipe closes
    Path(sys.argv[1]).unlink(missing_ok=True)


if __name__ == "__main__":
    main()
