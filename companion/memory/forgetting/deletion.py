"""What goes with messages that are erased one by one, where no secret is named."""

from sqlmodel import Session

from companion.core.domain.memories import Memories
from companion.core.domain.messages import Message
from companion.memory.forgetting.corpus import Corpus
from companion.memory.forgetting.secret import Secret
from companion.memory.forgetting.tokens import is_ordinary, root, roots, tokenize
from companion.memory.forgetting.values import Match
from companion.store.queries import facts, pings, records
from companion.store.queries.records import Record, Table

ECHOES_WITHIN = 200  # messages


def with_echoes(session: Session, message: Message) -> set[int]:
    """The ids of a message, and of the persona's lines soon after it that repeat it."""
    corpus = Corpus(records.messages(session, [(message.id, message.id + ECHOES_WITHIN)]))
    found = corpus.by_ids(Table.MESSAGE, [message.id])
    if not (found and message.is_user):
        return {message.id}
    said, secret = roots(found[0].text), Secret.told_in(found[0].text)
    reactions = (reply for reply in corpus.children(found[0]) if said & roots(reply.text))
    later = (
        record
        for record in corpus.records
        if record.is_personas
        and record.chat == found[0].chat
        and (message.id in record.retold_messages or secret.match_values(record.text) is Match.SURE)
    )
    return {record.id for record in (*found, *reactions, *later)}


def echoes_of_edit(session: Session, old: Message, new_text: str) -> set[int]:
    """The ids of the persona's lines soon after a message that repeat what an edit takes out.

    In a line that is not about that message, only a secret or an unusual word counts, and no word
    that the user has said again.
    """
    corpus = Corpus(records.messages(session, [(old.id, old.id + ECHOES_WITHIN)]))
    if not (found := corpus.by_ids(Table.MESSAGE, [old.id])):
        return set()
    later = [each for each in corpus.records if each.chat == found[0].chat and each.id != old.id]
    removed = roots(old.text) - roots(new_text)
    unusual = removed & {root(t.text) for t in tokenize(old.text) if not is_ordinary(t.text)}
    unusual = unusual.difference(*(roots(each.text) for each in later if each.is_users))
    secret = Secret.told_in(old.text)
    is_secret_removed = secret.match_values(new_text) is Match.NO

    def repeats(line: Record) -> bool:
        is_about_it = line in corpus.children(found[0]) or old.id in line.retold_messages
        tells_secret = is_secret_removed and secret.match_values(line.text) is Match.SURE
        return tells_secret or bool(roots(line.text) & (removed if is_about_it else unusual))

    return {each.id for each in later if each.is_personas and repeats(each)}


def ids_to_erase(session: Session, chat: int, found: Memories) -> tuple[set[int], set[int]]:
    """The ids of those memories in a backup, and of their replies, pings and facts."""
    ids = {message.id for message in found.messages}
    span = (min(ids, default=0), max(ids, default=0) + ECHOES_WITHIN)
    corpus = Corpus(records.messages(session, [span] if ids else []))
    ids |= {r.id for each in corpus.by_ids(Table.MESSAGE, ids) for r in corpus.children(each)}
    cited = facts.citing(session, ids, with_summaries=True)
    fact_ids = {fact.id for fact in (*found.facts, *cited)}
    return ids | set(pings.based_on(session, chat, fact_ids, ids)), fact_ids
