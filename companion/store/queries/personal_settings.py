"""Queries on the settings that a locked home keeps in its database."""

from collections.abc import Mapping

from sqlmodel import Session, delete, select

from companion.store.schema.tables import PersonalSettingRow


def read(session: Session) -> dict[str, str]:
    return {row.name: row.value for row in session.exec(select(PersonalSettingRow))}


def replace(session: Session, values: Mapping[str, str]) -> None:
    session.exec(delete(PersonalSettingRow))
    session.add_all(PersonalSettingRow(name=name, value=value) for name, value in values.items())
