"""Judges the words that the answer finder marks, by whether they can be what was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from companion.core.language.dates import MONTHS, WEEKDAYS
from companion.core.language.text import words
from companion.core.language.vocabulary import terms
from companion.local.answer_finder import Span
from companion.memory.answering.evidence import Passage, Remark, word_share
from companion.memory.answering.question import Question, Wanted, kin_in
from companion.memory.noting.cues import Cue, key_of
from companion.memory.noting.subjects import is_proper, who_in
from companion.memory.noting.values import values_in

# In the answer finder's log-odds. Chosen on the tuning lives: see docs/development/facts.md.
PER_RELEVANCE, FAIR_RELEVANCE = 16.0, 0.62
IS_NAMED, OFF_THE_POINT, SOMEONE_ELSES = 2.0, 3.0, 6.0
LIKELY, SURE, CLEARLY_MARKED, UNMISTAKABLE = 2.0, 4.0, 2.0, 6.0
WITHOUT_WORDS = 0.44  # the cosine that a passage needs if it has none of the question's words
NAMES_REACH, LONGEST_NAME = 3, 6  # remarks, and words

_NUMBERS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|twenty|thirty|forty"
    "|fifty|hundred|first|second|third|ground|couple|half|twice|once"
)
_NUMBER = rf"\d|\b(?:{_NUMBERS})\b"
_DAYS = "|".join(name[:3] for name in (*MONTHS, *WEEKDAYS))
_SHAPES = {
    Wanted.NUMBER: regex.compile(rf"(?i){_NUMBER}|\bsince\b"),
    Wanted.TIME: regex.compile(
        rf"(?i){_NUMBER}|\b(?:{_DAYS}|week|morning|evening|night|easter|christmas|summer|spring"
        r"|autumn|fall|winter)"
    ),
}
_AGE = regex.compile(
    rf"1?\d\d?|{_NUMBERS}|years?|yrs?|months?|weeks?|old|of|age|just|nearly|turn\w*"
)
_DATE = regex.compile(
    rf"(?i)(?:(?:the|of|on|in|\d\w*|{'|'.join((*MONTHS, *WEEKDAYS))})\b ?)+(?<=\p{{L}}{{3}}.*)"
)
_DENIAL = regex.compile(r"(?i)(?<=\w),? not (?:the |an? )?\w+$")  # "the knee not the hip"
_DENIED = regex.compile(r"(?i)\b(?:not|no more|instead of) (?:the |an? )?$")
_NAMING = regex.compile(r"(?i)\b(?:called|named|name(?:'s| is| was)) $")
_PLACING = regex.compile(r"(?i)\b(?:in|at|to|on|from|near|under|behind) (?:(?:the|an?|my) )?$")
_HAS_A_JOB = regex.compile(
    r"(?i)\b(?:work(?:s|ed|ing)? (?:as|at|in|for)|job (?:as|at|is)|teach|taught|runs? an?)"
)
_OWNER = regex.compile(r"(?i)\b(?:his|her|their|(?<!\bmy )(?!it's|s?he's|that's)\w+'s) $")
_KINDS_OF = {
    "partner": ("wife", "husband", "girlfriend", "boyfriend", "fiance"),
    "parents": ("mother", "father"),
    "kids": ("son", "daughter", "baby"),
    **dict.fromkeys(["mother", "father"], ("parents",)),
}


@dataclass(frozen=True)
class Candidate:
    """Words that may answer a question, and the remark that they are in."""

    words: str
    passage: Passage
    remark: Remark
    offset: int  # of the words in the remark
    score: float
    margin: float  # the answer finder's own confidence, which is a part of the score

    @property
    def is_sure(self) -> bool:
        """Whether the words can be given by themselves, with no sentence to judge them by."""
        return self.score >= SURE and self.margin >= CLEARLY_MARKED

    def agrees_with(self, other: "Candidate") -> bool:
        """Whether one has all of the other's words, as "the 2nd of May" and "2 May 2027" do."""
        one, two = ({*regex.findall(r"\d+|\p{L}{3}", each.words.lower())} for each in (self, other))
        return one - {"the"} <= two or two - {"the"} <= one


def best_candidate(question: Question, passage: Passage, spans: Sequence[Span]) -> Candidate | None:
    """The best of a passage's spans that can be the answer."""
    if not passage.word_share and (question.kin or passage.cosine < WITHOUT_WORDS):
        return None
    found = filter(None, (_candidate(question, passage, each) for each in spans))
    return max(found, key=lambda each: each.score, default=None)


def _candidate(question: Question, passage: Passage, span: Span) -> Candidate | None:
    marked = passage.text[span.start : span.end]
    remark, offset = passage.locate(span.end - len(marked.lstrip()))
    text = remark.text[offset : offset + len(marked.lstrip())].strip(" .,;!?")
    text = _DENIAL.sub("", text)
    new = set(map(key_of, terms(text))) - set(map(key_of, [*words(question.text), "shes", "hes"]))
    shape = _SHAPES.get(question.wanted)
    if not new or (shape and not shape.search(text)) or _is_wrong_kin(question, remark, passage):
        return None
    before = remark.text[:offset]
    is_denied = _DENIED.search(before) and not Cue.ENDING.is_in(question.text)
    if is_denied or not _fits_sentence(question, before, remark.text[offset:]):
        return None
    is_named = bool(_NAMING.search(before))
    fits = question.wanted is Wanted.NAME if is_named else _fits(text, before, question)
    fits = fits or (question.wanted is Wanted.PLACE and _is_a_plain_place(text, span))
    is_whichever = is_named and regex.match(r"Which|What(?:'s| is| was)", question.text)
    if not ((fits or is_whichever) and _is_about_subject(question, remark, passage)):
        return None
    if question.wanted is Wanted.NAME and span.margin < 0 and not is_named:
        return None  # any passage has some name in it
    score = span.margin + PER_RELEVANCE * (passage.relevance - FAIR_RELEVANCE)
    score += IS_NAMED * is_named - OFF_THE_POINT * _weaknesses(question, passage, remark, text)
    is_astray = _is_someone_elses(question, remark) or _moves_on(question, remark, passage)
    score -= SOMEONE_ELSES * is_astray
    return Candidate(text, passage, remark, offset, score, span.margin)


def _weaknesses(question: Question, passage: Passage, remark: Remark, text: str) -> int:
    """Counts the signs that a passage only happens to be near the question."""
    asked_of_them = question.keys - {question.subject}
    is_unmatched = asked_of_them and not word_share(asked_of_them, passage.text)
    is_a_number = question.wanted is Wanted.THING and text[0].isdigit()
    signs = (
        question.subject and is_unmatched and question.wanted is not Wanted.JOB,
        is_a_number and not word_share(question.keys, remark.text),
        any(not word_share([name], passage.text) for name in question.names),
        question.wanted is Wanted.REASON and passage.word_share < 1,
    )
    return sum(map(bool, signs))


def is_about_the_same(question: Question, remark: Remark, passage: Passage) -> bool:
    """Whether a remark is about the person whom the question is about."""
    is_other = _is_someone_elses(question, remark) or _is_wrong_kin(question, remark, passage)
    return not is_other and _is_about_subject(question, remark, passage)


def _is_someone_elses(question: Question, remark: Remark) -> bool:
    """Whether a remark is about a relative or a friend, where the question is about the user."""
    is_of_the_user = regex.search(r"\bI\b", question.text) and not question.kin
    subject = regex.match(
        r"(?i)(?:my|our|the|his|her) (?:\w+ )?(\w+)|(s?he|\w+(?<!\bit|that)'s)\b", remark.text
    )
    named = subject and (subject[2] or kin_in(subject[0]) or subject[1] in {"friend", "coworker"})
    return bool(is_of_the_user and named and not regex.search(r"(?i)\b(?:i|im|me)\b", remark.text))


def _moves_on(question: Question, remark: Remark, passage: Passage) -> bool:
    """Whether it turns to another relative, after the message that fits the question better."""
    own = word_share(question.keys, remark.message_text)
    earlier = (each.message_text for each in passage.remarks if each.at < remark.at)
    return bool(kin_in(remark.text)) and any(word_share(question.keys, t) > own for t in earlier)


def _is_wrong_kin(question: Question, remark: Remark, passage: Passage) -> bool:
    """To an encoder, a brother and a sister are much the same, and so are my wife and his."""
    if not (wanted := question.kin.union(*(_KINDS_OF.get(kin, ()) for kin in question.kin))):
        return False
    owners = [
        _OWNER.search(remark.text[: word.start()])
        for word in regex.finditer(r"\w+", remark.text)
        if kin_in(word[0]) & wanted
    ]
    if owners:
        is_the_users = "my" in words(question.text) and len(question.kin) == 1
        return is_the_users and all(owners)
    if question.wanted is Wanted.NAME:  # any other name nearby is someone else's
        near = (remark.message_text, *_leading(remark, passage)[:NAMES_REACH])
        return not wanted & kin_in(" ".join(near))
    return bool(kin_in(remark.text) and not wanted & kin_in(passage.text))


def _is_about_subject(question: Question, remark: Remark, passage: Passage) -> bool:
    """Whether the person who is asked about is named in the remark, or is the last before it."""
    if not question.subject:
        return True
    for text in _leading(remark, passage):
        if word_share([question.subject], text):
            return True
        if (who := who_in(text)).istitle() and who in text:
            break
    return False


def _leading(remark: Remark, passage: Passage) -> list[str]:
    """The texts of a remark and of those before it, nearest first."""
    return [each.text for each in passage.remarks[passage.remarks.index(remark) :: -1]]


def _fits_sentence(question: Question, before: str, rest: str) -> bool:
    """Whether the words stand where a job or an owner would, if one of those is wanted."""
    if question.wanted is Wanted.JOB:
        is_a_role = regex.search(r"(?i)\ban? $", before) or regex.match(r"(?i)an? ", rest)
        return bool(is_a_role or _HAS_A_JOB.search(before + rest))
    if question.text.startswith("Whose"):
        return bool(
            regex.match(r"(?:\w+ ){0,3}\w+'s", rest) or before.endswith(("of ", "from ", "to "))
        )
    return True


def _is_a_plain_place(text: str, span: Span) -> bool:
    """A well-known place is an ordinary word, so with no capital only the finder can tell."""
    return span.margin >= UNMISTAKABLE and text.isalpha() and not values_in(text)


def _fits(text: str, before: str, question: Question) -> bool:
    """Whether the words can be a name, a place or an age, where one of those is wanted."""
    said = words(text)
    if regex.search(r"(?i)\b(?:old|age)\b", question.text) and question.wanted is Wanted.NUMBER:
        return all(_AGE.fullmatch(word) for word in said)
    if question.wanted is Wanted.TIME and text.isdigit():
        return len(text) > 2 or "time" in question.text
    if question.wanted not in {Wanted.NAME, Wanted.PLACE}:
        may_be_a_date = question.wanted is Wanted.TIME or "long" in question.text
        return may_be_a_date or not (_DATE.fullmatch(text) or regex.fullmatch(r"20\d\d", text))
    if said[0] in {"a", "an"} or len(said) > LONGEST_NAME or _DATE.fullmatch(text):
        return False
    is_placed = _PLACING.search(before) or _PLACING.match(f"{said[0]} ")
    if question.wanted is Wanted.PLACE and is_placed and any(map(str.isalpha, said)):
        return True
    if question.kin and regex.search(r"(?i)\b(?:in|at|near) $", before):
        return False
    is_relative = question.text.startswith("Who") and kin_in(text) - {"dog", "cat"} - question.kin
    return bool(is_relative) or any(
        key_of(word[0].lower()) not in question.keys
        and is_proper(word[0], starts_sentence=not (before or word.start()))
        for word in regex.finditer(r"\p{L}{2,}(?:'\p{L}{2,})?", text)
    )
