"""Which examples the classifier sees in an epoch."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import regex

from companion.core.domain.classification import ENGLISH, Mood, Risk
from models.training import augment, public
from models.training.examples import FOLDERS, NO_COMMAND, Example, conversation_turns, own_examples

# How many of each pool are drawn afresh for an epoch, so that no source drowns out the rest.
DRAWN = {
    "chat with moves": 5000,
    "chat": 1500,
    "stories with moves": 2000,
    "stories": 1700,
    "care": 4200,
    "memory": 3000,
    "languages": 2700,
    "turns with moves": 4200,
    "turns": 300,
    "tool requests": 1800,
    "other requests": 1000,
    "posts with our labels": 700,
    "flagged": 300,
    "corrections": 400,
    "comments": 1500,
    "posts": 1100,
    "subtitles": 400,
    "conversations": 1500,
}
# The English encoder is slow to train and quick to learn, so it sees most examples just once.
# A count above a pool's size draws some of it twice.
DRAWN_IN_ENGLISH = {
    "chat with moves": 9000,
    "chat": 3000,
    "conversations": 6000,
    "stories with moves": 9800,
    "stories": 5500,
    "care": 12500,
    "memory": 8500,
    "languages": 200,
    "turns with moves": 7000,
    "tool requests": 3500,
    "other requests": 1500,
    "posts with our labels": 500,
    "flagged": 400,
    "corrections": 400,
    "comments": 1500,
    "posts": 600,
}
# Its second, shorter epoch leans on what is costly to miss.
DRAWN_IN_ENGLISH_AGAIN = {
    "chat with moves": 2500,
    "chat": 1000,
    "conversations": 2200,
    "stories with moves": 2000,
    "stories": 2300,
    "care": 5000,
    "memory": 4800,
    "turns with moves": 800,
    "tool requests": 1500,
    "other requests": 1000,
    "flagged": 200,
    "comments": 700,
}
# Its last epoch is on untidy chat, and on meaning that spans turns: these tables, so many times.
UNTIDY_TABLES = {
    **dict.fromkeys(["evenings", "ups-and-downs", "older", "hurried"], 1),
    **dict.fromkeys(["context-outcomes", "bittersweet", "unfolding", "indirect"], 2),
    "complaints": 3,
}
DRAWN_WITH_UNTIDY = {
    "chat with moves": 900,
    "stories with moves": 900,
    "stories": 400,
    "care": 2200,
    "memory": 1300,
    "turns with moves": 1000,
    "tool requests": 800,
    "other requests": 400,
    "flagged": 200,
    "corrections": 150,
    "comments": 250,
}
DRAWN_WITH_REQUESTS = {
    "chat with moves": 3500,
    "stories": 3000,
    "care": 3000,
    "memory": 4000,
    "languages": 1800,
    "turns with moves": 2000,
    "tool requests": 3000,
    "other requests": 3000,
    "comments": 800,
    "posts": 500,
}
IN_PIECES, JOINED_CRISES, JOINED_COMMANDS = 200, 120, 100
TIMES_CORRECTED, WITH_CORRECTIONS = 7, 13_000
WITH_OTHER_LANGUAGES = 5000
GIVEN_A_CONTEXT = 0.22
STANDS_ALONE = range(4, 25)  # words

_SOUNDS_TOPICAL = regex.compile(
    r"(?i)\b(?:remind|events?|schedul|to.?do|mail|message|wake|contact)"
)


class Mixture:
    def __init__(self, folder: Path) -> None:
        self.pools = _pools(folder)
        self.tuning = {
            name: [each for each in pool if each.is_for_tuning][: DRAWN[name] // 8]
            for name, pool in self.pools.items()
        }
        self._training = {
            name: [each for each in pool if not each.is_for_tuning]
            for name, pool in self.pools.items()
        }

    def epoch(self, rng: random.Random) -> list[Example]:
        return self._varied(self._drawn(DRAWN, rng), rng)

    def care_epoch(self, rng: random.Random) -> list[Example]:
        """Goes over what must not be missed twice more."""
        again = self._composed(rng) + self._costly_to_miss()
        return self._varied(self._drawn(DRAWN, rng) + again, rng)

    def request_epoch(self, rng: random.Random) -> list[Example]:
        """Leans on requests and commands, which the care epoch crowds out."""
        again = self._training["memory"] + self._training["tool requests"]
        return self._varied(self._drawn(DRAWN | DRAWN_WITH_REQUESTS, rng) + again, rng)

    def last_steps(self, rng: random.Random) -> list[Example]:
        """The kinds of mistake that remained, among enough of the rest to keep its balance."""
        corrections = self._varied(self._training["corrections"] * TIMES_CORRECTED, rng)
        return corrections + rng.sample(self.request_epoch(rng), WITH_CORRECTIONS)

    def foreign_epoch(self, rng: random.Random) -> list[Example]:
        """Other languages, which have no second encoder to outvote a false alarm."""
        own = self._training["languages"]
        harmless = [each for each in own if each.labels["care"] == (None,)]
        # Unchanged, since a chat in one language is what they must be read in.
        in_a_chat = [each for each in harmless if each.context]
        answers = [each for each in self._composed(rng) if each.language != ENGLISH]
        rest = rng.sample(self.request_epoch(rng), WITH_OTHER_LANGUAGES)
        return self._varied(own + answers, rng) + in_a_chat + rest

    def foreign_chat_epoch(self, rng: random.Random) -> list[Example]:
        """In the middle of a chat in their language, or any long context passes for a crisis."""
        own = [each for each in self._training["languages"] if each.language != ENGLISH]
        chats: defaultdict[str, list[Example]] = defaultdict(list)
        for each in (each for each in own if each.context and each.labels["care"] == (None,)):
            chats[each.language].append(each)
        answers = [each for each in self._composed(rng) if each.language != ENGLISH]
        placed = [
            augment.after_chat(each, chats[each.language], rng)
            if chats[each.language][1:]
            else each
            for each in own + answers
        ]
        risks = [each for each in own if each.labels["care"] != (None,)]
        rest = rng.sample(self.request_epoch(rng), WITH_OTHER_LANGUAGES)
        return [augment.retyped(each, rng) for each in placed + risks] + rest

    def english_epoch(self, counts: dict[str, int], rng: random.Random) -> list[Example]:
        drawn = [each for each in self._composed(rng) if each.language == ENGLISH]
        chats: list[Example] = []
        for name, count in counts.items():
            pool = [each for each in self._training[name] if each.language == ENGLISH]
            rounds = [each for _ in range(2) for each in rng.sample(pool, len(pool))]
            (chats if name == "conversations" else drawn).extend(rounds[:count])
        # These keep their context, so that the model learns when to let go of it.
        return self._varied(drawn, rng) + [augment.retyped(each, rng) for each in chats]

    def untidy_epoch(self, rng: random.Random) -> list[Example]:
        """Each keeps all of its own context, which its labels depend on."""
        pools = self._training
        every = (each for pool in pools.values() for each in pool)
        untidy = [each for each in every for _ in range(UNTIDY_TABLES.get(each.table, 0))]
        reactions = [each.reaction for each in pools["chat with moves"] if each.reaction]
        in_context = (augment.with_reaction(e, reactions, rng) for e in untidy if e.context)
        return [
            *(augment.retyped(each, rng) for each in in_context),
            *self._varied([each for each in untidy if not each.context], rng),
            *self.english_epoch(DRAWN_WITH_UNTIDY, rng),
        ]

    def _drawn(self, counts: dict[str, int], rng: random.Random) -> list[Example]:
        pools = self._training
        drawn = [
            example
            for name, pool in pools.items()
            for example in rng.sample(pool, min(counts[name], len(pool)))
        ]
        drawn += [each for each in pools["care"] + pools["languages"] if _is_rare(each)]
        return drawn + self._composed(rng)

    def _varied(self, drawn: list[Example], rng: random.Random) -> list[Example]:
        pools = self._training
        unrelated = pools["chat with moves"] + pools["stories with moves"]
        reactions = [each.reaction for each in unrelated if each.reaction]

        def varied(example: Example) -> Example:
            if len(example.context) > 2:  # long contexts take most of the time, and teach least
                example = replace(example, context=example.context[-rng.choice([1, 1, 2, 4]) :])
            elif example.context or len(example.message.split()) in STANDS_ALONE:
                example = augment.with_reaction(example, reactions, rng)
                if rng.random() < GIVEN_A_CONTEXT:
                    example = augment.in_other_context(example, unrelated, rng)
            return augment.retyped(example, rng)

        return list(map(varied, drawn))

    def _costly_to_miss(self) -> list[Example]:
        pools = self._training
        of_care = pools["care"] + pools["languages"] + pools["flagged"]
        crises = [each for each in of_care if each.labels["care"] == (Risk.CRISIS,)]
        told = pools["chat with moves"] + pools["stories"] + pools["stories with moves"]
        news = [each for each in told if each.context or each.labels.get("mood") == (Mood.GRAVE,)]
        commands = [each for each in pools["memory"] if each.labels["told"][0] not in NO_COMMAND]
        return of_care + crises + news + commands[::2] + pools["turns with moves"][::2]

    def _composed(self, rng: random.Random) -> list[Example]:
        pools = self._training
        alone = [each for each in pools["care"] + pools["languages"] if not each.context]
        short = [each for each in alone if len(each.message.split()) in STANDS_ALONE]
        crises, harmless = (
            [each for each in short if each.labels["care"] == (risk,)]
            for risk in (Risk.CRISIS, None)
        )
        troubles = [each for each in pools["stories"] if each.labels["mood"] != (Mood.HAPPY,)]
        commands = [each for each in pools["memory"] if each.labels["told"][0] not in NO_COMMAND]
        chatter = [each for each in pools["chat"] if each.labels["told"] == NO_COMMAND]
        composed = list(augment.answers(alone, rng))
        for group in (crises, harmless):
            composed += [augment.in_pieces(each, rng) for each in rng.sample(group, IN_PIECES)]
            composed += [
                augment.joined(each, rng.sample(troubles, rng.randint(1, 3)), "care", rng)
                for each in rng.sample(group, JOINED_CRISES)
            ]
        for group in (commands, chatter):
            composed += [
                augment.joined(each, rng.sample(chatter, 1), "told", rng)
                for each in rng.sample(group, JOINED_COMMANDS)
            ]
        # A crisis a moment ago does not make the next text one.
        moved_on = rng.sample(chatter + commands, IN_PIECES)
        return composed + [augment.in_other_context(each, crises, rng) for each in moved_on]


def _pools(folder: Path) -> dict[str, list[Example]]:
    pools: dict[str, list[Example]] = {name: [] for name in DRAWN}

    def add(name: str, examples: Iterable[Example]) -> None:
        for example in examples:
            is_labelled = example.moves and f"{name} with moves" in pools
            pool = f"{name} with moves" if is_labelled else name
            pools["flagged" if example.was_flagged else pool].append(example)

    for name in FOLDERS:
        add(name, own_examples(name))
    add("conversations", conversation_turns(random.Random(0)))
    for name in ("persona_chat", "topical_chat"):
        add("turns", public.chat_turns(folder, name))
    for request in (*public.hwu64(folder, "train"), *public.clinc150(folder, "train")):
        is_topical = request.labels["topic"] != (None,) or _SOUNDS_TOPICAL.search(request.message)
        add("tool requests" if is_topical else "other requests", [request])
    for name, posts in (
        ("comments", public.goemotions(folder, "train")),
        ("posts", public.brighter(folder, "train")),
        ("subtitles", public.xed(folder)),
    ):
        for post in posts:
            if post.moves or post.was_flagged:
                add("posts with our labels", [post])
            elif "mood" in post.labels and len(post.message) < 200:
                add(name, [post])
    return pools


def _is_rare(example: Example) -> bool:
    """These are seen twice."""
    risk = example.labels["care"][0]
    return risk is Risk.CONCERN or bool(risk and example.context)
