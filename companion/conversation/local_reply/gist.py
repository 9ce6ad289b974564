"""The line in which the local model sums up the user's news, before it answers. Nobody sees it.

Without it, the model is apt to answer one word of a message, or the subject before.
"""

OPENING = "["


def as_gist(text: str) -> str:
    return f"{OPENING}{text.partition(']')[0]}]"


def is_gist(line: str) -> bool:
    return line.startswith(OPENING)
