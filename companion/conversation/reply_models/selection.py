"""Which reply model answers now, if any."""

from collections.abc import Iterable

from companion.cloud.adapter import Ask, Prompt
from companion.cloud.faults import CloudError, Fault
from companion.conversation.reply_models.cloud import CloudModel
from companion.conversation.reply_models.local import LocalReplyModel
from companion.conversation.reply_models.reply_model import ReplyModel
from companion.core.config.settings import GetSettings
from companion.core.domain.messages import Privacy
from companion.local.replies.protocol import WriteWhenIdle

BACKGROUND_SECONDS = 300


class ReplyModels:
    """Holds the connected provider and the local model. The provider comes first, when it may."""

    def __init__(self, settings: GetSettings) -> None:
        self.local: LocalReplyModel | None = None  # while it is turned on and its file is whole
        self._settings = settings
        self._provider: CloudModel | None = None

    @property
    def provider(self) -> CloudModel | None:
        """The connected one, even in offline mode."""
        return self._provider

    @property
    def cloud(self) -> CloudModel | None:
        """The provider, unless offline mode withholds it."""
        return None if self._settings().offline else self._provider

    @property
    def current(self) -> ReplyModel | None:
        return self.cloud or self.local

    @property
    def is_local(self) -> bool:
        """Whether the model on this computer is the one that answers."""
        return self.local is not None and not self.cloud

    def connect(self, provider: CloudModel | None) -> None:
        """Closes the provider that it replaces."""
        replaced, self._provider = self._provider, provider
        if replaced:
            replaced.close()

    def privacy_now(self) -> Privacy:
        """The level that whatever is said now gets."""
        if self._settings().offline:
            return Privacy.PRIVATE
        return Privacy.SHARED if self._provider else Privacy.UNASKED

    def in_background(self, purpose: str) -> Ask | None:
        """Returns a way for a job to ask the provider for whole replies, if there is one."""

        async def ask(drafts: Iterable[Prompt]) -> tuple[Prompt, str]:
            if not (model := self.cloud):  # it has gone since the job began
                raise CloudError(Fault.BUDGET)
            prompt = await model.fit(drafts, purpose)
            return prompt, await model.collect(prompt, purpose, BACKGROUND_SECONDS)

        return ask if self.cloud else None

    def local_in_background(self) -> WriteWhenIdle | None:
        """Returns a way for a job to use the local model while the chat is quiet, if it is on."""
        return self.local.write_when_idle if self.local else None
