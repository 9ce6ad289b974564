"""Runs one benchmark, in a home of its own. Close other programs first."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(prog="launch.py bench", description=__doc__)
names = parser.add_subparsers(dest="name", required=True)
names.add_parser("launch", help="start-up, beside a bare window")
names.add_parser("bundle", help="the Linux bundle on a bare Debian: first start, reflex, restart")
names.add_parser("turn", help="a 50-turn chat in the window: delays, stalls, memory, idling")
names.add_parser("first_sound", help="from a reply's text to its sound at the speakers")
names.add_parser("reflex", help="the reflex's speed, beside a prompted model")
names.add_parser("speech", help="hearing and speaking voice notes: time, memory and errors")
names.add_parser("mail", help="a search in a box of 10,000: its time, and what it fetches")
names.add_parser("offline", help="every face in offline mode, with its system calls traced")
names.add_parser("marks", help="marked secrets, sought in every file, with the reply model too")
names.add_parser("keyrings", help="the window with a keyring unlocked, locked and absent")
names.add_parser("scrolling", help="opening and scrolling a chat of 100,000 messages")
quality = names.add_parser("quality", help="how well moods, requests and commands are read")
care = names.add_parser("care", help="crises that are missed, false alarms, and cheered bad news")
fit = names.add_parser("fit", help="the reflex's lines for 300 turns that people wrote")
facts = names.add_parser("facts", help="how many of the facts that people tell are stored")
facts.add_argument("--split", choices=["test", "train"], default="test")
facts.add_argument("--chats", type=int, default=30)
lives = names.add_parser("lives", help="answers from memory after a month of someone's texts")
lives.add_argument(
    "lives", nargs="*", help="the names of frozen lives, or files; all the frozen ones if none"
)
for benchmark in (facts, lives):
    benchmark.add_argument("--replies", action="store_true", help="with the local reply model")
recall = names.add_parser("recall", help="how much of the evidence recall finds")
scale = names.add_parser("scale", help="recall and the reflex, with 100,000 messages")
life = names.add_parser("life", help="30 simulated days: their speed, pings and open loops")
replies = names.add_parser("replies", help="the local reply model's answers and languages")
replies.add_argument("--only", choices=["questions", "languages"])
reply_speed = names.add_parser("reply_speed", help="its speed and memory, beside two baselines")
reply_speed.add_argument("--server", type=Path, help="llama-server, to measure it too")
reply_speed.add_argument("--long-chat", action="store_true", help="turn 200 beside the first")
names.add_parser("agenda", help="a day's agenda from a calendar of 10,000 events")
names.add_parser("archive", help="export and import of 100,000 messages: time and memory")
importing = names.add_parser("importing", help="a large ChatGPT export: time and memory")
importing.add_argument("megabytes", type=int, nargs="?", default=1000)
names.add_parser("vault", help="backups and the lock, with 100,000 messages")
names.add_parser("pictures", help="reading photos; backups, export and deleting with 500 of them")
size = names.add_parser("size", help="a home with its backups: after a year, and with 500 photos")
size.add_argument("played", type=int, nargs="?", default=2, help="days to play through the app")
deleting = names.add_parser("deleting", help="deleting a message among 100,000, beside 10,000")
deleting.add_argument("count", type=int, nargs="?", default=100_000)
deleting.add_argument("--backups", type=int, default=5)
names.add_parser("search", help="a search of 100,000 messages")
http_face = names.add_parser("http_face", help="its first bubble, and clients that hang up")
http_face.add_argument("--turns", type=int, default=10, help="beside the window; 0 for none")
http_face.add_argument("--requests", type=int, default=1000, help="0 for none")
year = names.add_parser("year", help="a simulated year: whether memory, handles or delays grow")
year.add_argument("days", type=int, nargs="?", default=365)
turns = names.add_parser("turns", help="the same, over 5,000 turns in the window")
turns.add_argument("count", type=int, nargs="?", default=5000)
for benchmark in (quality, care, fit, facts, recall, scale):
    benchmark.add_argument("public", type=Path, help="the public data: see models/README.md")
times = names.add_parser("times", help="how many requests for a reminder are read right")
reminders = names.add_parser("reminders", help="conversations that set, change and cancel them")
reminders.add_argument("--file", type=Path, help="other conversations than the frozen ones")
for benchmark in (care, fit, facts, lives, life, times, reminders, replies):
    benchmark.add_argument("--show", action="store_true", help="print the outputs, for reading")
fuzz = names.add_parser("fuzz", help="mutated and very long inputs for every parser")
fuzz.add_argument("--seconds", type=float, default=12, help="of mutation, for each parser")
fuzz.add_argument("--seed", type=int, default=0)
fuzz.add_argument("--only", default="", metavar="WORD", help="the parsers with it in their name")
kills = names.add_parser("kills", help="SIGKILL at random moments in each kind of work")
kills.add_argument("--only", default="", metavar="WORD", help="the work with it in its name")
kills.add_argument("--most", type=int, metavar="N", help="kills for each variant of the work")
disks = names.add_parser("disks", help="a full disk, a read-only home, and each page corrupt")
for benchmark in (kills, disks):
    benchmark.add_argument("--seed", type=int, default=0)
arguments = vars(parser.parse_args())

if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.pop("COMPANION_CLOUD_URL", None)
with tempfile.TemporaryDirectory() as home:
    os.environ["COMPANION_HOME"] = home
    importlib.import_module(f"benchmarks.{arguments.pop('name')}").run(**arguments)
