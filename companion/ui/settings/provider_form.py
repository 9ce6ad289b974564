"""The form for connecting a cloud provider, in settings and on the first run."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLabel, QLineEdit, QWidget

from companion.core.config.providers import PROVIDERS
from companion.core.errors import CompanionError
from companion.ui.common.widgets import (
    STRETCH,
    button,
    choice,
    column,
    field,
    label,
    paragraph,
    row,
)

if TYPE_CHECKING:
    from companion.app.app import App

WHAT_IS_SENT = (
    "What is sent: your message, the recent chat, memories that fit, your name and the local "
    "time; and at night the day's chat, to remember it by. The same goes when your friend "
    "writes first, and the hours in which they sleep follow yours. "
    "Never your drafts, and never what you say in offline mode."
)
COST = (
    "What it costs: you pay the provider for use, apart from any chat subscription. On a small "
    "model, expect about $1 to $5 a month for 50 replies a day. A daily limit caps it."
)
OWN_SERVER = "A server of your own costs nothing more. Start it, then list its models and pick one."
NO_MODELS = "It has no model to chat with. Download one there first."
KEY_ON_FILE = "Leave empty to keep your key"
OPENROUTER = "openrouter"
SHORTEST_MODEL = 8  # wide characters
ONE_CLICK = "The quickest way: one account for many models, and no key to copy."
IN_BROWSER = "Carry on in your browser. If you have closed it, press Cancel."


class ModelBox(QComboBox):
    """A list of models whose text can be typed too. Opened while empty, it asks to be filled."""

    wanted = Signal()

    def __init__(self, line: QLineEdit) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setLineEdit(line)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(SHORTEST_MODEL)
        if completer := self.completer():  # inline, it would lengthen a typed name
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)

    def showPopup(self) -> None:
        if self.count():
            super().showPopup()
        else:
            self.wanted.emit()


class ProviderForm(QWidget):
    """Asks for a provider, a key and a model, and saves them once a test request succeeds.

    The caller places `connect_button` where it suits the page.
    """

    connected = Signal()

    def __init__(self, app: "App") -> None:
        super().__init__()
        self._app = app
        names = {key: provider.label for key, provider in PROVIDERS.items()}
        self.provider = choice(names, app.settings.provider or next(iter(PROVIDERS)))
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.model, self.address = QLineEdit(), QLineEdit()
        self.models = ModelBox(self.model)
        self._list_button = button("List models", self._begin_listing)
        self.models.wanted.connect(self._list_button.click)
        self._signing_in: asyncio.Task[None] | None = None
        self._sign_in_button = button("Sign in with OpenRouter", self._begin_signing_in)
        self._cancel_button = button("Cancel", self._cancel_signing_in)
        self._cancel_button.hide()
        self._sign_in_note = paragraph(ONE_CLICK, "quiet")
        model_row = row(field("Model", self.models), self._list_button)
        model_row.setStretch(0, 1)
        model_row.setAlignment(self._list_button, Qt.AlignmentFlag.AlignBottom)
        self.outcome = label(wrap=True)
        self.connect_button = button("Test and connect", self._begin, "primary")
        self._key_help = QLabel(wordWrap=True, openExternalLinks=True)
        self._key_help.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self._cost = label(role="quiet", wrap=True)
        self._address_field = field("Address", self.address)
        self.setLayout(
            column(
                row(self._sign_in_button, self._cancel_button, STRETCH),
                self._sign_in_note,
                field("Provider", self.provider),
                self._key_help,
                field("Key", self.key),
                self._address_field,
                model_row,
                self._cost,
                label(WHAT_IS_SENT, "quiet", wrap=True),
                self.outcome,
            )
        )
        self.provider.currentIndexChanged.connect(self._show_provider)
        for line in (self.key, self.model, self.address):
            line.returnPressed.connect(self.connect_button.click)
        self._show_provider()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a window that is minimised for the browser goes on waiting
            self._cancel_signing_in()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:  # a link keeps the colour that it was set in
            text = self._key_help.text()
            self._key_help.clear()
            self._key_help.setText(text)
        super().changeEvent(event)

    def _show_provider(self) -> None:
        settings, name = self._app.settings, self.provider.currentData()
        provider, is_current = PROVIDERS[name], name == settings.provider
        page = provider.key_page
        self._key_help.setVisible(bool(page))
        self._key_help.setText(
            f'To get a key, sign in at <a href="{page}">{provider.label}</a>, add a little '
            "credit, create a key and paste it here."
        )
        self._cost.setText(COST if page else OWN_SERVER)
        self.key.clear()
        hint = "Paste your key" if page else "Only if the server asks for one"
        self.key.setPlaceholderText(KEY_ON_FILE if is_current else hint)
        self.models.clear()
        self.model.setText(settings.model if is_current else "")
        self.model.setPlaceholderText(provider.model)
        self.address.setText(settings.base_url if is_current else "")
        self.address.setPlaceholderText(provider.url or "http://localhost:8080/v1")
        self._address_field.setVisible(not page or bool(self.address.text()))
        self.outcome.hide()

    def _entered(self) -> tuple[dict[str, str], str | None]:
        """The changes to the settings, and the key if one was typed."""
        changes = {
            "provider": self.provider.currentData(),
            "model": self.model.text().strip(),
            "base_url": self.address.text().strip(),
        }
        return changes, self.key.text().strip() or None

    def _begin_listing(self) -> None:
        self._list_button.setEnabled(False)
        self.show_outcome("Asking for its models…")
        self._app.tasks.spawn(self._list_models())

    async def _list_models(self) -> None:
        changes, key = self._entered()
        try:
            names = await self._app.list_models(changes, key)
        except CompanionError as error:
            self._show_error(error)
        else:
            if self.provider.currentData() == changes["provider"]:
                self._offer_models(names)
        finally:
            self._list_button.setEnabled(True)

    def _offer_models(self, names: list[str]) -> None:
        typed = self.model.text().strip()
        self.models.clear()
        self.models.addItems(names)
        if typed or PROVIDERS[self.provider.currentData()].key_page:  # empty is its usual model
            self.models.setCurrentIndex(self.models.findText(typed))
            self.model.setText(typed)
        self.show_outcome(f"Models found: {len(names)}." if names else NO_MODELS)
        if names and self.models.hasFocus():
            self.models.showPopup()

    def _begin_signing_in(self) -> None:
        self.provider.setCurrentIndex(self.provider.findData(OPENROUTER))
        self._show_signing_in(IN_BROWSER, is_waiting=True)
        self._signing_in = self._app.tasks.spawn(self._sign_in())

    async def _sign_in(self) -> None:
        changes, _ = self._entered()
        try:
            await self._app.sign_in(changes, lambda page: QDesktopServices.openUrl(QUrl(page)))
        except CompanionError as error:
            self._show_signing_in(str(error))
        else:
            self._show_signing_in("You're signed in to OpenRouter.")
            if self.provider.currentData() == OPENROUTER:
                self.key.clear()
                self.key.setPlaceholderText(KEY_ON_FILE)
                self._begin()

    def _cancel_signing_in(self) -> None:
        if self._signing_in and self._signing_in.cancel():
            self._show_signing_in("Signing in was cancelled, and nothing has changed.")

    def _show_signing_in(self, text: str, *, is_waiting: bool = False) -> None:
        self._sign_in_button.setEnabled(not is_waiting)
        self._cancel_button.setVisible(is_waiting)
        self._sign_in_note.setText(text)

    def _begin(self) -> None:
        self.connect_button.setEnabled(False)
        is_server = PROVIDERS[self.provider.currentData()].server
        self.show_outcome("Testing… Loading a model can take minutes." if is_server else "Testing…")
        self._app.tasks.spawn(self._connect())

    async def _connect(self) -> None:
        changes, key = self._entered()
        try:
            await self._app.test_provider(changes, key)
            await self._app.change_settings(changes, key)
        except CompanionError as error:
            self._show_error(error)
        else:
            self._show_provider()
            self.show_outcome("It works. You're connected.")
            self.connected.emit()
        finally:
            self.connect_button.setEnabled(True)

    def _show_error(self, error: CompanionError) -> None:
        self.show_outcome(str(error).replace(" in Settings", ""))

    def show_outcome(self, text: str) -> None:
        self.outcome.setText(text)
        self.outcome.show()
