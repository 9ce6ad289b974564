"""Audio files for tests. Speech is made by espeak-ng."""

import io
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
import soxr

RATE = 48_000
FORMATS = {
    "wav": ("WAV", "PCM_16"),
    "flac": ("FLAC", "PCM_16"),
    "mp3": ("MP3", "MPEG_LAYER_III"),
    "opus": ("OGG", "OPUS"),
    "vorbis": ("OGG", "VORBIS"),
}


def as_file(samples, kind="wav", rate=RATE):
    container, codec = FORMATS[kind]
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=container, subtype=codec)
    return file.getvalue()


def speech(text, voice="en-us"):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    command = ["espeak-ng", "--stdout", "-s", "150", "-v", voice]
    wav = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    return soxr.resample(*soundfile.read(io.BytesIO(wav)), RATE) * 0.8


def spoken(text, kind="wav", voice="en-us"):
    """A file in which `text` is said. Common words are heard best."""
    return as_file(speech(text, voice), kind)


def silent(seconds=2, kind="wav"):
    return as_file(np.zeros(round(seconds * RATE)), kind)


def tone(seconds=2, hertz=440, rate=RATE):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
