"""Gives facts a subject and a history, stores less, and adds edits and other faces' records."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from companion.core.language.vocabulary import for_index
from companion.store.schema import old_facts
from companion.store.schema.safety_facts import IS_ABOUT_SAFETY

revision = "0010"
down_revision = "0009"

_WORDING = """iif(
    media = 'null' OR media ->> 'type' != 'picture', text,
    rtrim('[picture' || coalesce(': ' || nullif(media ->> 'description', ''), '') || '] ' || text)
)"""
_INDEXED = {
    "message_words": f"SELECT id, for_index({_WORDING}) FROM passage JOIN message USING (id)",
    "fact_words": "SELECT id, for_index(text) FROM fact",
}


def upgrade() -> None:
    _describe_facts()
    _record_clock_jumps()
    _keep_edits()
    _compact_storage()
    _track_remote_messages()
    _record_erased_imports()
    _remember_refusals()
    _lock_personal_settings()
    _add_day_highlights()


def _describe_facts() -> None:
    """Gives each fact a named subject, a category, an end and the fact that replaced it."""
    op.add_column("fact", sa.Column("who", sa.String, nullable=False, server_default=""))
    op.add_column("fact", sa.Column("category", sa.String, nullable=False, server_default="other"))
    op.add_column("fact", sa.Column("ended_at", sa.DateTime))
    op.add_column("fact", sa.Column("replaced_by", sa.Integer))
    old_facts.complete(op.get_bind(), op.get_bind().scalars(sa.text("SELECT id FROM fact")).all())
    op.create_index("ix_fact_category", "fact", ["chat_id", "category", "is_current", "said_at"])
    op.create_index("ix_fact_about", "fact", ["chat_id", "about", "said_at"])
    op.create_index("ix_fact_safety", "fact", ["id"], sqlite_where=sa.text(IS_ABOUT_SAFETY))
    op.create_index("ix_fact_replaced_by", "fact", ["replaced_by"])


def _record_clock_jumps() -> None:
    """Adds a reminder's anchor, skipped days and language, and the record of the clock's jumps."""
    for name, default in {"anchor": "", "skipped": "", "language": "en"}.items():
        column = sa.Column(name, sa.String, nullable=False, server_default=default)
        op.add_column("reminder", column)
    op.create_table(
        "clock_jump",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("left_at", sa.DateTime, nullable=False),
        sa.Column("arrived_at", sa.DateTime, nullable=False),
        sa.Column("last_reminder", sa.Integer, nullable=False),
        sa.Column("moved_all", sa.Boolean, nullable=False),
    )
    op.create_table(
        "rung_reminder",
        sa.Column("id", sa.Integer, _deleted_with("message.id"), primary_key=True),
        sa.Column("jump_id", sa.Integer, _deleted_with("clock_jump.id"), nullable=False),
        sa.Column("message_id", sa.Integer, _deleted_with("message.id")),
        sa.Column("reminder", sa.String, nullable=False),
    )


def _deleted_with(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def _keep_edits() -> None:
    """Marks edited messages, and keeps alternative answers and rejected first reactions."""
    op.add_column("message", sa.Column("is_edited", sa.Boolean, nullable=False, server_default="0"))
    answered = sa.ForeignKey("message.id", ondelete="CASCADE")
    texts = ("kind", "form", "privacy", "text", "speaker", "why", "media")
    op.create_table(
        "alternative",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("message_id", sa.Integer, answered, nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in texts),
    )
    op.create_table(
        "rejected_line",
        sa.Column("chat_id", sa.Integer, sa.ForeignKey("chat.id"), primary_key=True),
        sa.Column("checksum", sa.Integer, primary_key=True),
    )


def _compact_storage() -> None:
    """Stores requests in shared pieces and media in files, and lets the index forget in place."""
    _store_requests_in_pieces()
    _index_with_words()
    op.create_table(
        "media_file",
        sa.Column(
            "id", sa.Integer, sa.ForeignKey("message.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
    )


def _store_requests_in_pieces() -> None:
    """Each stored body becomes a single piece, since all of them expire within 30 days."""
    op.create_table(
        "request_piece",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Integer, nullable=False, index=True),
        sa.Column("uses", sa.Integer, nullable=False),
        sa.Column("text", sa.String, nullable=False),
    )
    op.add_column(
        "cloud_request", sa.Column("pieces", sa.String, nullable=False, server_default="[]")
    )
    op.execute("INSERT INTO request_piece SELECT id, 0, 1, body FROM cloud_request")
    op.execute("UPDATE cloud_request SET pieces = json_array(id)")
    op.drop_column("cloud_request", "body")


def _index_with_words() -> None:
    """FTS5 can take a row's words out of the index only if it has a copy of them."""
    driver: Any = op.get_bind().connection.driver_connection
    driver.create_function("for_index", 1, for_index)
    for index, rows in _INDEXED.items():
        op.execute(f"DROP TABLE {index}")
        op.execute(
            f"CREATE VIRTUAL TABLE {index} USING fts5(words,"
            " tokenize='porter unicode61 remove_diacritics 2')"
        )
        op.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('secure-delete', 1)")
        op.execute(f"INSERT INTO {index} (rowid, words) {rows}")


def _track_remote_messages() -> None:
    """Adds what other faces know of a message, and the format of a calendar's cache."""
    for table, name, kind, default in (
        ("message", "forwarded_from", sa.String(), ""),
        ("telegram_link", "sending", sa.String(), ""),
        ("telegram_link", "sending_after", sa.Integer(), "0"),
        ("calendar", "format", sa.Integer(), "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    message = sa.ForeignKey("message.id", ondelete="CASCADE")
    op.create_table(
        "external_id",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("message_id", sa.Integer, message, nullable=False, index=True),
    )


def _record_erased_imports() -> None:
    """Adds the record of what was erased, and so is not to be imported."""
    op.create_table(
        "erased_import",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("chat_id", sa.Integer, sa.ForeignKey("chat.id"), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("kind", sa.String, nullable=False),
    )


def _remember_refusals() -> None:
    for name, kind in (("was_refused", sa.Boolean()), ("history_starts_at", sa.Integer())):
        op.add_column("chat", sa.Column(name, kind, nullable=False, server_default="0"))


def _lock_personal_settings() -> None:
    op.create_table(
        "personal_setting",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("value", sa.String, nullable=False),
    )


def _add_day_highlights() -> None:
    """Gives each night its day's most telling messages, and has every vector made again.

    The vectors of text in other languages came from an encoder that reads only English.
    """
    op.add_column("night", sa.Column("highlights", sa.String))
    for table in ("passage", "fact"):
        op.execute(f"UPDATE {table} SET vector = NULL WHERE length(vector) > 0")
