"""SIGKILL at random moments, in plain and locked homes. A broken promise stops it."""

import os
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.common import fetch_models, report
from tests.reliability import kill_trials as trials
from tests.reliability import phones
from tests.reliability.killed_process import run_instantly
from tests.reliability.kills import FactFindingProvider, Tally, kill_repeatedly
from tests.reliability.lived_in import PASSPHRASE


def locked(kind, **options):
    return partial(kind, passphrase=PASSPHRASE, **options)


def both(kind):
    return [kind, locked(kind)]


# Each kind of work, its variants, and how many kills each variant gets.
PLAN = [
    ("Chat", both(trials.Chat), 18),
    ("Chat, with llama.cpp running", [trials.ChatWithModels], 8),
    ("Chat, with the local reply model", both(trials.ChatWithReplyModel), 2),
    ("Telegram", both(trials.Telegram), 6),
    ("Photos and voice notes", both(trials.Media), 10),
    ("Exporting", [trials.Export], 8),
    ("Sleep memory", both(trials.Sleep), 15),
    ("Importing a log", both(trials.ImportLog), 7),
    ("Importing an export", both(trials.ImportExport), 8),
    ("Forgetting", both(trials.Forget), 20),
    ("Backing up", both(trials.BackUp), 15),
    ("Migrating", [trials.Migration], 32),
    ("Restoring", both(trials.Restore), 8),
    ("Turning the lock on", [trials.Relock], 12),
    ("Changing the passphrase", [locked(trials.Relock)], 12),
    ("Turning the lock off", [locked(trials.Relock, new=None)], 12),
    ("Preparing the models", [trials.Preparation], 2),
]


def run(seed, only, most):
    run_instantly(fetch_models())
    rng, total, began = random.Random(seed), 0, time.monotonic()
    with FactFindingProvider() as provider, phones.telegram_server() as phone:
        os.environ["COMPANION_CLOUD_URL"] = f"{provider.url}/v1"
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        for title, variants, count in (each for each in PLAN if only.lower() in each[0].lower()):
            tally = Tally()
            for variant in variants:
                with tempfile.TemporaryDirectory() as scratch:
                    os.environ["COMPANION_HOME"] = f"{scratch}/home"
                    trial = variant(Path(scratch))
                    if isinstance(trial, trials.Telegram):
                        trial.phone = phone
                    kill_repeatedly(trial, min(count, most or count), rng, tally)
            total += tally.reached.total()
            report(f"{title}: kills survived", tally.reached.total())
            reached = ", ".join(f"{how_far} ×{n}" for how_far, n in sorted(tally.reached.items()))
            print(f"    {reached}; with a child {tally.with_children}; too late {tally.too_late}")
    report("Kills in the middle of the work, all survived", total, at_least=200)
    report("Time taken", time.monotonic() - began, "s")
