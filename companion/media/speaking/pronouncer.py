"""From English words to the phonetic alphabet, by gruut's dictionary and its model for the rest."""

import base64
import re
import sqlite3

import gruut_lang_en
import pycrfsuite

from companion.media.speaking.accent import british

_WORD = re.compile(r"[A-Za-z']+")


class Pronouncer:
    def __init__(self) -> None:
        folder = gruut_lang_en.get_lang_dir() / "espeak"
        self._lexicon = sqlite3.connect(f"{(folder / 'lexicon.db').as_uri()}?immutable=1", uri=True)
        self._model = (folder / "g2p" / "model.crf").read_bytes()
        self._guesser = pycrfsuite.Tagger()
        self._guesser.open_inmemory(self._model)

    def can_say(self, sentences: list[str]) -> bool:
        return bool(sentences)

    def phonemes(self, sentence: str) -> str:
        return _WORD.sub(
            lambda word: british(self._look_up(word[0]) or self._guess(word[0])), sentence
        )

    def _look_up(self, word: str) -> str:
        query = "SELECT phonemes FROM word_phonemes WHERE word = ? ORDER BY pron_order"
        row = self._lexicon.execute(query, (word,)).fetchone()
        return str(row[0]).replace(" ", "") if row else ""

    def _guess(self, word: str) -> str:
        letters = [base64.b64encode(letter.encode()).decode() for letter in word]
        features = [
            {"bias": True, "begin": at == 0, "end": at == len(word) - 1}
            | {
                f"grapheme{near - at:+}".removesuffix("+0"): letters[near]
                for near in range(max(at - 3, 0), min(at + 4, len(word)))
            }
            for at in range(len(word))
        ]
        tags = self._guesser.tag(features)
        return re.sub("[_|]", "", "".join(base64.b64decode(tag).decode() for tag in tags))
