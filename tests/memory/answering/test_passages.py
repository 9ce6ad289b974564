import random
from datetime import UTC, datetime, timedelta

import pytest

from companion.core.domain.memories import Memories
from companion.memory.answering.evidence import MAX_PASSAGE_LENGTH, Passage, Remark

MARCH = datetime(2027, 3, 1, tzinfo=UTC)
WORDS = ["i", "im", "moved", "to", "Leeds", "ß", "😀", "3.50", "ok!", "*july"]


@pytest.mark.parametrize("seed", range(20))
def test_the_nearest_remarks_are_read_in_order_and_a_marked_word_leads_back(seed):
    rng = random.Random(seed)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 25))) for _ in range(60)]
    said = [Remark(MARCH + timedelta(hours=n), (n, 0), t, Memories()) for n, t in enumerate(texts)]
    excerpts = [tuple(said[at : at + rng.randint(1, 4)]) for at in rng.sample(range(60), 25)]
    passage = Passage(excerpts)
    assert set(excerpts[0]) <= set(passage.remarks)
    assert passage.remarks == sorted(passage.remarks, key=lambda each: each.at)
    assert sum(len(each.text) for each in passage.remarks) <= MAX_PASSAGE_LENGTH
    for at in (at for at, letter in enumerate(passage.text) if letter.isalnum()):
        remark, offset = passage.locate(at)
        assert remark.text[offset].lower() == passage.text[at].lower()
