import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from companion.app import autostart


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gio"), reason="needs GLib's gio")
def test_the_desktop_runs_the_entry_whatever_the_paths_hold(tmp_path, monkeypatch):
    home, seen = tmp_path / 'a "b" $HOME 100%f \\ `x`', tmp_path / "seen"
    monkeypatch.setenv("COMPANION_HOME", str(home))
    script = f"import os; os.symlink(os.environ['COMPANION_HOME'], '{seen}')"
    monkeypatch.setattr(autostart, "_command", lambda: [sys.executable, "-c", script])
    autostart.start_at_login(True)
    assert autostart.starts_at_login()
    monkeypatch.delenv("COMPANION_HOME")
    entry = Path(os.environ["XDG_CONFIG_HOME"]) / "autostart" / "companion.desktop"
    subprocess.run(["gio", "launch", entry], check=True)
    while not seen.is_symlink():
        time.sleep(0.01)
    assert seen.readlink() == home
    autostart.start_at_login(False)
    assert not autostart.starts_at_login()


def test_a_bundle_is_started_as_itself(monkeypatch):
    monkeypatch.setattr(autostart, "IS_BUNDLE", True)
    assert autostart._command() == [sys.executable, "--tray"]
