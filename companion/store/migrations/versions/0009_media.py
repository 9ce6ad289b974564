"""Pictures, voice notes and Telegram."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name, default in (("media", "null"), ("face", "desk")):
        op.add_column("message", sa.Column(name, sa.String, nullable=False, server_default=default))
    message = sa.ForeignKey("message.id", ondelete="CASCADE")
    op.create_table(
        "attachment",
        sa.Column("id", sa.Integer, message, primary_key=True),
        sa.Column("thumbnail", sa.LargeBinary, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
