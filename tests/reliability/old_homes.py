"""The homes that `store_home.py` stored with the code of each earlier schema."""

import shutil
from contextlib import closing
from pathlib import Path

import sqlcipher3

STORED = Path(__file__).parent / "homes"
_BOOKKEEPING = {"sqlite_schema", "sqlite_sequence", "alembic_version"}


def lay_out(revision, home):
    shutil.copytree(STORED / revision, home.folder, ignore=shutil.ignore_patterns("*.sql"))
    script = (STORED / revision / "companion.sql").read_text("utf-8")
    with closing(sqlcipher3.connect(home.database)) as database:
        database.executescript(f"BEGIN; {script} COMMIT; PRAGMA journal_mode = WAL;")


def rows_in(path):
    with closing(sqlcipher3.connect(path)) as database:
        database.row_factory = sqlcipher3.Row
        listed = database.execute("PRAGMA main.table_list").fetchall()
        tables = {row["name"] for row in listed if row["type"] == "table"} - _BOOKKEEPING
        rows = {t: list(map(dict, database.execute(f"SELECT * FROM {t}"))) for t in tables}
    return {table: found for table, found in rows.items() if found}


def as_backed_up(rows):
    """A backup leaves out what is typed and not sent."""
    return rows | {"chat": [row | {"draft": ""} if "draft" in row else row for row in rows["chat"]]}


def check_whole(path, before):
    """Every value is as it was. Only facts may have grown, by what the passports tell."""
    after = rows_in(path)
    for table, rows in before.items():
        kept = after[table][: len(rows)] if table == "fact" else after[table]
        assert [{name: row[name] for name in rows[0]} for row in kept] == rows, table
