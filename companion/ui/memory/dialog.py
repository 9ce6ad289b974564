"""The dialog that shows what a friend remembers."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from companion.app.app import App
from companion.core.domain.memories import (
    LONGEST_FACT,
    DaySummary,
    Fact,
    FactGroup,
    FactKind,
    Origin,
    Section,
)
from companion.core.domain.messages import Privacy
from companion.core.domain.relationship import Relationship, Stage
from companion.core.domain.status import Friend
from companion.core.events import FORGET, Event, MemoryChanged, Offer, OfferMade, OfferWithdrawn
from companion.core.language.dates import spell_day
from companion.core.language.text import counted, shortened
from companion.ui.common.offers import OfferStrip
from companion.ui.common.outcome import OutcomeLabel
from companion.ui.common.pages import Page, Panel, Rows, TabbedDialog
from companion.ui.common.theme import Colours
from companion.ui.common.widgets import (
    STRETCH,
    button,
    column,
    escape_ampersands,
    label,
    line_edit,
    one_line,
    paragraph,
    row,
)
from companion.ui.memory.fact_row import Actions, FactRow

YOU, PEOPLE, PLANS, PERSONA = "You", "People", "Plans", "Persona"
DAYS, BOUNDARIES = "Days", "Boundaries"
SECTIONS = {
    YOU: Section.YOU,
    PEOPLE: Section.PEOPLE,
    PLANS: Section.PLANS,
    PERSONA: Section.PERSONA,
}
WHEN_EMPTY = {
    YOU: "Nothing yet. What you say about yourself will appear here.",
    PEOPLE: "Nobody yet. The people and pets that you mention will appear here.",
    PLANS: "No plans yet. Mention one, such as “interview on friday”.",
    PERSONA: "Nothing about them yet.",
    DAYS: "After each midnight, the day is summed up here.",
    BOUNDARIES: "None yet. You can also just say one.",
}
NOT_SHARED = "No provider sees what you said offline, or before you had one, until you release it."
IN_A_GROUP, FOUND_AT_ONCE, DAYS_AT_ONCE = 10, 20, 14
LONGEST_TAB, LONGEST_HIGHLIGHT = 10, 160
TYPING_PAUSE = 0.15
STAGES = {
    Stage.NEW: "Just met",
    Stage.WARMING_UP: "Getting to know each other",
    Stage.FRIENDS: "Friends",
    Stage.CLOSE: "Close friends",
}


class MemoryDialog(TabbedDialog):
    """Tabs for the user, their people and plans, the persona, each day and the boundaries.

    Only the open tab is loaded. A search looks through all facts, and shows them in its place.
    """

    source_wanted = Signal(object)

    def __init__(self, app: App, colours: Colours, parent: QWidget) -> None:
        super().__init__("Memory", parent)
        self._app, self._memory = app, app.memory
        self._colours = colours
        self._friend = app.friends[0]
        self._tab, self._pages = YOU, 1
        self._opened: set[int] = set()  # the facts whose details are shown
        self._loading: asyncio.Task[None] | None = None
        self.search = line_edit("Search")
        self.search.textChanged.connect(lambda: self._refresh(after=TYPING_PAUSE))
        self.new_fact = self._add_field("Add a fact: “I keep bees”", FactKind.DETAIL)
        self.new_boundary = self._add_field("Add one: “don't call me bestie”", FactKind.BOUNDARY)
        self._rows = {name: Rows(6) for name in WHEN_EMPTY}
        self._problem = OutcomeLabel(app.tasks)
        self._do = self._problem.run
        self._question = OfferStrip(lambda *choice: self._do(app.offers.press, *choice))
        pages = {name: Page(rows, centred=False) for name, rows in self._rows.items()}
        fields = row(self.search, self.new_fact, self.new_boundary, margins=(22, 0))
        fields.setStretch(0, 1)
        for at in (1, 2):
            fields.setStretch(at, 2)
        self.lay_out(pages, self._question, column(self._problem, margins=(22, 0)), fields)
        for name, tab in self.tabs.items():
            tab.clicked.connect(partial(self._show_tab, name))
        app.events.listen(self._on_event)

    @property
    def shown(self) -> list[FactRow]:
        """The facts on the open tab."""
        return [fact for each in self._rows[self._tab].shown for fact in each.findChildren(FactRow)]

    def open_for(self, friend: Friend) -> None:
        self._friend = friend
        self._opened.clear()
        self.setWindowTitle(f"What {friend.name} remembers")
        name = shortened(one_line(friend.name), LONGEST_TAB)
        self.tabs[PERSONA].setText(escape_ampersands(name))
        self.tabs[PERSONA].setAccessibleName(f"About {friend.name}")
        self.open_at(YOU)

    def _show_tab(self, name: str, *_: object) -> None:
        self._rows[self._tab].show_rows([])
        self._tab, self._pages = name, 1
        self.new_fact.setVisible(name != BOUNDARIES)
        self.new_boundary.setVisible(name == BOUNDARIES)
        self.search.clear()
        self._refresh()

    def _on_event(self, event: Event) -> None:
        match event:
            case MemoryChanged(self._friend.chat) if self.isVisible():
                self._refresh(after=TYPING_PAUSE)
            case OfferMade(Offer(subject)) | OfferWithdrawn(Offer(subject)) if subject == FORGET:
                standing = self._app.offers.standing(self._friend.chat)
                self._question.show_offers([o for o in standing if o.subject == FORGET])

    def _refresh(self, after: float = 0) -> None:
        if self._loading:
            self._loading.cancel()
        self._loading = self._app.tasks.spawn(self._load(after))

    async def _load(self, after: float) -> None:
        await asyncio.sleep(after)
        if self.search.text().strip():
            rows = await self._found() or [paragraph("Nothing like that is stored.", "quiet")]
        else:
            rows = await self._contents() or [paragraph(WHEN_EMPTY[self._tab], "quiet")]
            if self._tab == YOU:
                rows += await self._privacy_note()
            if self._tab == PERSONA:
                relationship = await self._memory.relationship(self._friend.chat)
                rows = [*_us(relationship, self._friend.name), *rows]
        self._rows[self._tab].show_rows(rows)

    async def _found(self) -> list[QWidget]:
        limit = self._pages * FOUND_AT_ONCE
        found = await self._memory.facts(self._friend.chat, self.search.text(), limit)
        return await self._groups([FactGroup("Found", tuple(found), len(found) == limit)])

    async def _contents(self) -> list[QWidget]:
        memory, chat = self._memory, self._friend.chat
        if self._tab == BOUNDARIES:
            return await self._groups([FactGroup("You asked", (*await memory.boundaries(chat),))])
        if self._tab == DAYS:
            days = await memory.days(chat, limit := self._pages * DAYS_AT_ONCE)
            return [*(w for day in days for w in self._day(day)), *self._more(len(days) == limit)]
        limit = self._pages * IN_A_GROUP
        return await self._groups(await memory.section(chat, SECTIONS[self._tab], limit))

    async def _groups(self, groups: Sequence[FactGroup]) -> list[QWidget]:
        histories = await self._memory.histories([f for group in groups for f in group.facts])
        rows: list[QWidget] = []
        for group in (each for each in groups if each.facts):
            facts = (self._row(fact, histories) for fact in group.facts)
            rows.append(_panel(group.title, *facts, *self._more(group.is_cut)))
        return rows

    def _day(self, day: DaySummary) -> list[QWidget]:
        said = [f"“{shortened(one_line(m.text), LONGEST_HIGHLIGHT)}”" for m in day.highlights]
        lines = [*(self._row(each, {}) for each in day.written), *map(paragraph, said)]
        return [_panel(spell_day(day.day), *(lines or [paragraph("Nothing noted yet.", "quiet")]))]

    async def _privacy_note(self) -> list[QWidget]:
        if not (private := await self._memory.count_private(self._friend.chat)):
            return []
        release = partial(self._do, self._memory.release, self._friend.chat)
        links = QWidget()
        links.setLayout(row(button(f"Release all ({private:,})", release, "link"), STRETCH))
        return [paragraph(NOT_SHARED, "quiet"), links]

    def _row(self, fact: Fact, histories: Mapping[int, Sequence[Fact]]) -> FactRow:
        is_fixed = fact.origin is Origin.PASSPORT or fact.kind is FactKind.BOUNDARY
        save = None if is_fixed else partial(self._do, self._memory.edit, fact)
        history = [(each, self._actions(each)) for each in histories.get(fact.id, ())]
        shown = FactRow(fact, self._colours, self._actions(fact), save, history)
        shown.toggle.setChecked(fact.id in self._opened)
        shown.toggled.connect(partial(self._note_opened, fact.id))
        return shown

    def _note_opened(self, fact: int, is_open: bool) -> None:
        (self._opened.add if is_open else self._opened.discard)(fact)

    def _actions(self, fact: Fact) -> Actions:
        memory, do, actions = self._memory, self._do, {}
        if fact.origin is Origin.PASSPORT:
            return {}
        if fact.is_current and fact.kind not in {FactKind.BOUNDARY, FactKind.SUMMARY}:
            actions["Unpin" if fact.pinned else "Pin"] = partial(
                do, memory.pin, fact, not fact.pinned
            )
        if fact.sources:
            actions["Source"] = partial(do, self._show_source, fact)
        if fact.privacy is not Privacy.SHARED:
            actions["Release"] = partial(do, memory.release, fact.chat, fact)
        if fact.kind is FactKind.BOUNDARY:
            return actions | {"Lift": partial(do, memory.lift, fact)}
        return actions | {"Delete": partial(do, memory.forget, fact)}

    def _more(self, is_full: bool) -> list[QWidget]:
        def more() -> None:
            self._pages += 1
            self._refresh()

        return [button("Show more", more, "link")] if is_full else []

    def _add_field(self, hint: str, kind: FactKind) -> QLineEdit:
        async def add() -> None:
            await self._memory.add(self._friend.chat, field.text(), kind)
            field.clear()

        field = line_edit(hint, LONGEST_FACT)
        field.returnPressed.connect(lambda: self._do(add))
        return field

    async def _show_source(self, fact: Fact) -> None:
        if source := await self._memory.source(fact):
            self.accept()
            self.source_wanted.emit(source)


def _panel(title: str, *items: QWidget) -> Panel:
    return Panel(paragraph(title, "author"), *items)


def _us(relationship: Relationship, name: str) -> list[QWidget]:
    days = counted(relationship.days, "day")
    history = (
        f"Before today, you talked on {days}." if relationship.days else "This is your first day."
    )
    lines = [f"{history} Time away never sets this back."]
    if habits := relationship.habits:
        tempo = "quickly" if habits.slowness < 0.5 else "in your own time"
        lines.append(
            f"Lately your texts have about {habits.words} words, {habits.emoji_share:.0%} have an "
            f"emoji, and you answer {tempo}. {name} leans the same way."
        )
    return [Panel(label(STAGES[relationship.stage], "heading", wrap=True), *map(paragraph, lines))]
