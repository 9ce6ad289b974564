"""Retrains the weights in `models/weights/`."""

import argparse
from pathlib import Path

from companion.core.paths import TRAINED_WEIGHTS
from models.training.classifier import train_classifier
from models.training.writer import train_writer

parser = argparse.ArgumentParser(prog="launch.py train", description=__doc__)
parser.add_argument("public", type=Path, help="the folder of public data: see models/README.md")
parser.add_argument("--only", choices=["classifier", "writer"])
parser.add_argument("--out", type=Path, default=TRAINED_WEIGHTS)
arguments = parser.parse_args()

if arguments.only != "writer":
    train_classifier(arguments.public, arguments.out)
if arguments.only != "classifier":
    train_writer(arguments.public, arguments.out)
