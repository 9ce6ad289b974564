"""From a text message to the words that a friend would say."""

import re


def as_said(text: str) -> list[str]:
    words = " ".join(re.findall(r"[a-z']+[,.!?]?", text.lower().replace("’", "'")))
    return [words] if words and "://" not in text else []
