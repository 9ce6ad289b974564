"""Keeps what a persona writes within the boundaries that the user has set."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from companion.core.language.text import EMOJI, sentences, stems, words

# "honey" and "love" have other uses, which the words around them give away.
_AS_AN_ADDRESS = (
    r"(?<!\b(?:your|the|his|her|their|some|of|with|in|to|i|we|i'd|would) )\b(?:my )?{}\b"
    r"(?!['’]s|(?<=love) (?:that|this|it|the|how|a)\b)"
)
_AS_A_LABEL = r"(?i)\byou(?:['’]re| are) (?:\w+ ){{0,3}}{}\b"


def line_checksum(line: str) -> int:
    """Identifies a line by its words, whatever its case, punctuation and emoji."""
    return zlib.crc32((" ".join(words(line)) or line.strip()).encode())


@dataclass(frozen=True)
class Boundaries:
    """What the user has asked a persona not to say: names, subjects, emoji and whole lines."""

    names: tuple[str, ...] = ()  # and other words that must never be said
    subjects: tuple[frozenset[str], ...] = ()  # each as the stems of its words
    no_emoji: bool = False
    lines: frozenset[int] = frozenset()  # each as its `line_checksum`
    aliases: tuple[tuple[frozenset[str], str], ...] = ()  # a subject, and the stem of their name

    def answering(self, message: str) -> "Boundaries":
        """The boundaries for a reply to that message, less any subject that it raises itself."""
        raised = self._mentioned_in(message)
        return replace(self, subjects=tuple(s for s in self.subjects if s not in raised))

    def touches(self, text: str) -> bool:
        """Whether the text mentions a subject that is ruled out."""
        return bool(self.subjects and self._mentioned_in(text))

    def rules_out(self, line: str) -> bool:
        """Whether the user has turned down this very line."""
        return bool(self.lines) and line_checksum(line) in self.lines

    def allows(self, text: str) -> bool:
        """Whether the text keeps within every boundary as it stands."""
        return self.mend(text) == text

    def mend(self, text: str) -> str:
        """Removes from a text whatever crosses a boundary: an emoji, a name or a whole sentence.

        The rest is kept, since it may still be the answer.
        """
        if self.rules_out(text):
            return ""
        mended = EMOJI.sub("", text) if self.no_emoji else text
        if any(map(self._must_be_dropped, parts := sentences(mended))):
            mended = " ".join(part for part in parts if not self._must_be_dropped(part))
        if self.names:
            address = _AS_AN_ADDRESS.format(self._any_name)
            mended = regex.sub(rf"(?i)(?:,? +|\b){address},?", "", mended)
        if mended == text:
            return text
        return regex.sub(r"^[\s.,!?]+| +(?= |$)", "", mended) if words(mended) else ""

    def _mentioned_in(self, text: str) -> list[frozenset[str]]:
        said = stems(text)
        named = {subject for subject, name in self.aliases if name in said}
        return [subject for subject in self.subjects if subject <= said or subject in named]

    def _must_be_dropped(self, sentence: str) -> bool:
        is_label = self.names and regex.search(_AS_A_LABEL.format(self._any_name), sentence)
        return bool(is_label) or self.touches(sentence)

    @cached_property
    def _any_name(self) -> str:
        """A pattern for any of the names, however long it is drawn out: "bestieee"."""
        spelt = (r"\W+".join(f"{regex.escape(w)}+" for w in name.split()) for name in self.names)
        return f"(?:{'|'.join(spelt)})"
