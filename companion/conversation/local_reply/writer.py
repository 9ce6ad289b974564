"""Has the local model write a burst, one checked bubble at a time."""

import random
from collections.abc import AsyncGenerator
from dataclasses import dataclass

import regex

from companion.conversation.chat.character import writes_in_lowercase
from companion.conversation.chat.classified import MessageClassifier
from companion.conversation.local_reply.casing import as_lowercase_text
from companion.conversation.local_reply.character_sheet import WORDING
from companion.conversation.local_reply.prompts import LocalPrompt
from companion.conversation.local_reply.supervisor import Supervisor
from companion.conversation.reply_models.local import LocalReplyModel
from companion.core.domain.classification import PriorTurn
from companion.core.events import Events
from companion.core.language.boundaries import Boundaries
from companion.core.language.person import addresses_persona
from companion.core.language.text import without_emoji, words
from companion.local.replies.protocol import WriteLine
from companion.persona.lines import uses_emoji
from companion.persona.passport import Passport

MAX_BUBBLES, ENOUGH_WORDS = 3, 12  # a third bubble follows only two short ones
TEMPERATURES = (0.1, 0.6, 0.8)  # for each try at a bubble
# Mean log probabilities. Most of its nonsense falls below these, and a later bubble can be spared.
SURE_OF_FIRST, SURE_OF_MORE = -1.4, -1.0
AVOIDED = 12  # of the persona's last bubbles


@dataclass(frozen=True)
class Style:
    """Whose voice a burst is in, and what the user has asked them not to say."""

    passport: Passport
    limits: Boundaries

    def applied_to(self, line: str, *, is_request: bool) -> str:
        """In an answer, quotation marks stay: they may hold what the user could say to someone."""
        bare = line if is_request else regex.sub(r'^["“]([^"“”]*)["”]$', r"\1", line)
        # Having been called by name, it is apt to call the user so too.
        bare = regex.sub(rf", {regex.escape(self.passport.name)}(?=[.!?]|$)", "", bare)
        if not uses_emoji(self.passport):
            bare = without_emoji(bare)
        text = self.limits.mend(bare)
        return as_lowercase_text(text) if writes_in_lowercase(self.passport) else text


class BurstWriter:
    """Asks for a line, has it checked, and asks again if it fails."""

    def __init__(self, classifier: MessageClassifier, rng: random.Random, events: Events) -> None:
        self._classifier = classifier
        self._rng = rng
        self._events = events

    async def bubbles(
        self,
        model: LocalReplyModel,
        prompt: LocalPrompt,
        supervisor: Supervisor,
        style: Style,
        most: int = MAX_BUBBLES,
    ) -> AsyncGenerator[str]:
        """Yields each bubble as it passes, or raises `LocalModelError`. None may pass."""
        is_request = supervisor.is_request
        banned = (
            *WORDING["banned"],
            *WORDING["advice"] * (not is_request),
            *WORDING["anecdotes"] * (not is_request and not addresses_persona(supervisor.message)),
            *WORDING["sympathies"] * prompt.has_reaction,
            *WORDING["preambles"] * supervisor.asks_about_user,
        )
        erasures = model.erasures
        said: list[str] = []
        rejected: list[str] = []
        # Asked again for a fact, it would only be guessing.
        tries = 1 if supervisor.asks_about_user else len(TEMPERATURES)
        while len(said) < most and len(rejected) < (1 if said else tries):
            request = WriteLine(
                prompt.with_bubble("").for_model(),
                TEMPERATURES[len(rejected)],
                self._rng.getrandbits(31),
                avoid=(
                    *supervisor.recent[-AVOIDED:],
                    *said,
                    *rejected,
                ),
                banned=banned,
            )
            line = await model.write(request)
            text = style.applied_to(line.text, is_request=is_request)
            fault = await self._objection(line.text, said, supervisor) if words(text) else "empty"
            is_optional = said or not (rejected and is_request)  # which must get some answer
            if is_optional and line.confidence < (SURE_OF_MORE if said else SURE_OF_FIRST):
                fault = fault or "unsure"
            self._events.step(
                "local.written",
                evaluated=line.evaluated,
                confidence=round(line.confidence, 2),
                rejected=fault,
            )
            if model.erasures != erasures:  # the prompt may hold what was just forgotten
                return
            if fault:
                rejected.append(line.text)
                continue
            yield text
            said.append(line.text)
            is_enough = len(said) > 1 and len(words(" ".join(said))) >= ENOUGH_WORDS
            has_asked = without_emoji(text).endswith("?") and not is_request  # a riddle goes on
            if line.is_last or is_enough or has_asked or model.erasures != erasures:
                return
            prompt, rejected = prompt.with_bubble(line.text), []

    async def _objection(self, text: str, said: list[str], supervisor: Supervisor) -> str | None:
        if any(act.is_claim for _, act in await self._classifier.speech_acts(text)):
            return "action"
        context = (PriorTurn(False, supervisor.message),)  # as if the bubble were the user's
        return supervisor.objection(text, said, await self._classifier.classify_text(text, context))
