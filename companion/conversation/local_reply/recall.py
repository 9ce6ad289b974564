"""Has the local model answer a question about the user, from the few texts that bear on it."""

import tomllib
from collections.abc import Sequence
from typing import Any

from companion.conversation.chat.chat import Chat
from companion.conversation.chat.classified import ClassifiedMessage
from companion.conversation.local_reply.grounding import is_drawn_from
from companion.conversation.local_reply.notes import NoteFinder
from companion.conversation.local_reply.window import clipped
from companion.conversation.remembering.recollection import Recollector
from companion.conversation.reply_models.local import LocalReplyModel
from companion.core.disk.paths import ASSETS
from companion.core.domain.classification import ENGLISH
from companion.core.domain.memories import Memories, Recollection
from companion.core.domain.messages import Privacy
from companion.core.language.repertoire import fill
from companion.core.language.text import words
from companion.local.replies.protocol import ChatPrompt, ChatTurn, WriteText
from companion.memory.answering.wording import said_back

MAX_ANSWER_TOKENS = 20
POSSIBLE = 0.3  # the odds from which the answer finder's words are put before the model

_WORDING: dict[str, Any] = tomllib.loads((ASSETS / "prompts" / "recall.toml").read_text("utf-8"))


class RecallReader:
    """It is apt to guess, so its answer stands only where the answer finder reads the same."""

    def __init__(self, chat: Chat, recollector: Recollector, notes: NoteFinder) -> None:
        self._chat = chat
        self._recollector = recollector
        self._notes = notes

    async def answer(
        self, model: LocalReplyModel, asked: ClassifiedMessage, clearance: Privacy
    ) -> Recollection | None:
        """Returns None if it has no answer that holds. It may raise `LocalModelError`."""
        answerer, question = self._recollector.answerer(asked), asked.message.text
        is_english = asked.classification.language == ENGLISH
        marked = await answerer.candidates() if is_english else None
        possible = [each for each in marked or () if each.odds >= POSSIBLE]
        excerpts = await answerer.nearest() if marked is None else [c.excerpt for c in possible]
        if not (notes := await self._notes.evidence(excerpts, clearance)):
            return None
        told = [each.text for each in notes]
        read = await model.write(WriteText(recall_prompt(told, question), MAX_ANSWER_TOKENS))
        text = read.text.partition("\n")[0].removesuffix(".")
        if _WORDING["unknown"] in words(text) or not is_drawn_from(text, told, question):
            return None
        if possible and not possible[0].overlaps(text):
            return None
        line = fill(self._chat.line("recalled"), answer=said_back(text)) if is_english else text
        return Recollection(line, sum((each.used for each in notes), Memories()))


def recall_prompt(told: Sequence[str], question: str) -> ChatPrompt:
    turns = []
    for example in _WORDING["examples"]:
        turns += [_asking(example["told"], example["question"])]
        turns += [ChatTurn("assistant", example["answer"])]
    turns += [_asking(told, clipped(question)), ChatTurn("assistant", "")]
    return ChatPrompt(_WORDING["system"], tuple(turns))


def _asking(told: Sequence[str], question: str) -> ChatTurn:
    lines = [*(f"- {each}" for each in told), fill(_WORDING["question"], question=question)]
    return ChatTurn("user", "\n".join(lines))
