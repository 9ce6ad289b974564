"""Retrains the weights in `models/weights/`."""

import argparse
from pathlib import Path

from companion.core.disk.paths import TRAINED_WEIGHTS
from models.training.answerer import train_answerer
from models.training.classifier import train_english, train_multilingual
from models.training.writer import train_writer

TRAINERS = {
    "multilingual": train_multilingual,
    "english": train_english,
    "writer": train_writer,
    "answerer": train_answerer,
}

parser = argparse.ArgumentParser(prog="launch.py train", description=__doc__)
parser.add_argument("public", type=Path, help="the folder of public data: see models/README.md")
parser.add_argument("--only", choices=TRAINERS)
parser.add_argument("--out", type=Path, default=TRAINED_WEIGHTS)
arguments = parser.parse_args()

for name in [arguments.only] if arguments.only else TRAINERS:
    TRAINERS[name](arguments.public, arguments.out)
