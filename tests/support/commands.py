import json
import os
import subprocess
import sys

DISPLAYS = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}


def companion(*arguments, stdin="", environment=os.environ):
    """In a process of its own, with no display and no terminal."""
    return subprocess.run(
        [sys.executable, "-m", "companion", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={name: value for name, value in environment.items() if name not in DISPLAYS},
        start_new_session=True,
    )


def json_lines(ended):
    assert ended.returncode == 0, ended.stderr
    return [json.loads(line) for line in ended.stdout.splitlines()]
