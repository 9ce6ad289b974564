"""The settings dialog: its pages, and the sections on each."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from companion.app.app import App
from companion.core.config.settings import LONGEST_NAME, MAX_TOKENS_A_DAY, Pace, Theme
from companion.ui.common.captions import usage_text
from companion.ui.common.pages import Page
from companion.ui.common.side_list import SideListDialog
from companion.ui.common.theme import Colours
from companion.ui.common.widgets import (
    STRETCH,
    Item,
    button,
    column,
    field,
    ignore_wheel,
    label,
    paragraph,
    row,
)
from companion.ui.settings.accounts import AccountsPage
from companion.ui.settings.backups import BackupsPage
from companion.ui.settings.controls import SettingControls
from companion.ui.settings.data import EXPORT, DataPage
from companion.ui.settings.http import OTHER_PROGRAMS, HttpForm
from companion.ui.settings.jobs import JobList
from companion.ui.settings.local_model import LocalModelForm
from companion.ui.settings.lock import LockForm
from companion.ui.settings.presence import DesktopForm, PresenceForm
from companion.ui.settings.privacy import SERVERS, PrivacyPage
from companion.ui.settings.provider_form import ProviderForm
from companion.ui.settings.reply_model import ReplyModelForm
from companion.ui.settings.telegram import TELEGRAM, TelegramPage

# The sections that a button elsewhere can open.
YOU, CLOUD, LOCAL_MODEL = "You", "Cloud", "This computer"
ACCOUNTS, LOCK, BACKUPS = "Accounts", "Lock", "Backups"
PACES: dict[str, str] = {
    Pace.SNAPPY: "Snappy: about a second apart",
    Pace.NATURAL: "Natural: as fast as a person types",
    Pace.INSTANT: "Instant: no waiting",
}
THEMES: dict[str, str] = {
    Theme.SYSTEM: "Follow the system",
    Theme.LIGHT: "Light",
    Theme.DARK: "Dark",
}
TEXT_SIZES = (80, 90, 100, 115, 130, 150, 175, 200)


class SettingsDialog(SideListDialog):
    """Holds every page of the settings. Each setting takes effect as it is changed."""

    def __init__(
        self,
        app: App,
        colours: Colours,
        parent: QWidget,
        *,
        restore: Callable[[Path], object],
        quit_app: Callable[[], object],
        on_imported: Callable[[], object],
    ) -> None:
        super().__init__("Settings", parent)
        self._app = app
        self._controls = SettingControls(app, colours)
        self.accounts = AccountsPage(app)
        self.presence = PresenceForm(app, colours)
        self.reply_model = ReplyModelForm(app, colours)
        self.local_model = LocalModelForm(app)
        pages: dict[str, dict[str, Item]] = {
            "General": {
                YOU: self._you(),
                "Appearance": self._appearance(),
                "Desktop": DesktopForm(app, colours),
                "Background jobs": JobList(app),
            },
            "Friends": {"Chatting": self._chatting(), "Presence": self.presence},
            "Replies": {
                CLOUD: self._cloud(),
                LOCAL_MODEL: self.reply_model,
                "First reactions": self.local_model,
            },
            "Connections": {
                ACCOUNTS: self.accounts,
                TELEGRAM: TelegramPage(app),
                OTHER_PROGRAMS: HttpForm(app, colours),
            },
            "Privacy": {LOCK: LockForm(app, colours), SERVERS: PrivacyPage(app)},
            "Your data": {
                BACKUPS: BackupsPage(app, restore),
                EXPORT: DataPage(app, quit_app, on_imported),
            },
        }
        self._sections: dict[str, tuple[str, QWidget]] = {}  # each with the name of its page
        self._pages = {name: self._page(name, sections) for name, sections in pages.items()}
        self.lay_out(self._pages)

    def open_at(self, section: str) -> None:
        """Opens the page that has the section, and scrolls to it."""
        app, (page, start) = self._app, self._sections[section]
        self._usage.setText(usage_text(app.status.tokens_today, app.settings.daily_token_budget))
        super().open_at(page)
        self._pages[page].scroll_to(start)

    def _page(self, name: str, sections: Mapping[str, Item]) -> Page:
        for title, content in sections.items():
            section = QWidget()
            section.setLayout(layout := column(paragraph(title, "section"), content, spacing=12))
            layout.setContentsMargins(0, 0, 0, 18)
            self._sections[title] = name, section
        return Page(*(self._sections[title][1] for title in sections), centred=False)

    def _you(self) -> Item:
        name = QLineEdit(self._app.settings.name, maxLength=LONGEST_NAME)
        name.editingFinished.connect(lambda: self._controls.set("name", name.text().strip()))
        regions = {"": "Go by my time zone", **self._app.helpline_regions}
        country = field("Country, for helpline numbers", self._controls.choice("region", regions))
        return column(field("Your name", name), country, spacing=14)

    def _appearance(self) -> Item:
        self.theme = self._controls.choice("theme", THEMES)
        sizes = sorted({*TEXT_SIZES, self._app.settings.text_size})
        self.text_size = self._controls.choice("text_size", {str(n): f"{n}%" for n in sizes})
        return column(
            field("Theme", self.theme),
            field("Text size", self.text_size),
            self._controls.switch("reduce_motion", "Reduce motion"),
            spacing=14,
        )

    def _chatting(self) -> Item:
        self.pace = self._controls.choice("pace", PACES)
        return column(
            field("Pace of replies", self.pace),
            self._controls.switch("share_facts", "Personas share what they learn about me"),
            spacing=14,
        )

    def _cloud(self) -> Item:
        self.provider = form = ProviderForm(self._app)
        budget = QSpinBox(maximum=MAX_TOKENS_A_DAY, singleStep=50_000)
        ignore_wheel(budget)
        budget.setSpecialValueText("No limit")
        budget.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        budget.setGroupSeparatorShown(True)
        budget.setValue(self._app.settings.daily_token_budget)
        budget.editingFinished.connect(
            lambda: self._controls.set("daily_token_budget", budget.value())
        )
        self._usage = label(role="quiet", wrap=True)
        overruled = label("For this run, COMPANION_CLOUD_URL overrules these.", wrap=True)
        self._leaving = button("Disconnect", self._disconnect)
        form.connected.connect(self._leaving.show)
        section = column(
            overruled,
            form,
            row(form.connect_button, self._leaving, STRETCH),
            field("Daily limit, in tokens (0 for none)", budget),
            self._usage,
            spacing=14,
        )
        if not self._app.status.is_from_environment:
            overruled.hide()
        if not self._app.settings.provider:
            self._leaving.hide()
        return section

    def _disconnect(self) -> None:
        self._controls.set("provider", "")
        self._leaving.hide()
        self.provider.show_outcome("No provider is connected.")
