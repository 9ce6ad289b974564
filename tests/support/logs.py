"""SillyTavern chat logs."""

import json
from datetime import timedelta

from tests.support.user import EVENING

HEADER = {"user_name": "unused", "character_name": "unused", "chat_metadata": {}}


def entry(name, text, at, *, is_user):
    return {"name": name, "is_user": is_user, "mes": text, "send_date": at.isoformat()}


def write_log(path, entries):
    path.write_text("\n".join(map(json.dumps, [HEADER, *entries])), "utf-8")
    return path


async def import_log(user, lines, days_apart=0, *, shares=True):
    """Each line is "user" or a persona's name, and a text. They end a month before EVENING."""
    step = timedelta(days=days_apart, seconds=30)
    start = EVENING - timedelta(days=30) - step * len(lines)
    entries = [
        entry("Ana" if who == "user" else who, text, start + step * number, is_user=who == "user")
        for number, (who, text) in enumerate([("Sage", "hi"), *lines])
    ]
    path = write_log(user.app.home.folder.parent / "log.jsonl", entries)
    imported = await user.app.import_file(path, lambda step, fraction: None)
    if shares and "Share it" in user.buttons:
        await user.press("Share it")
    return imported
