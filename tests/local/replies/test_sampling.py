"""Where a sampled line ends, with a model that knows one text and writes it a letter at a time."""

import numpy as np
import pytest

from companion.local.replies.protocol import ChatPrompt, WriteLine
from companion.local.replies.sampling import sample_line


class Letters:
    def tokenize(self, text):
        return list(text.encode())

    def spell(self, tokens):
        return bytes(filter(None, tokens)).decode()

    def ends_turn(self, token):
        return token == 0


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("That is a shame. What now?", "That is a shame."),
        ("Oh no. What now?", "Oh no. What now?"),
        ('Say, "Hi there Tom. Got a sec?"', 'Say, "Hi there Tom. Got a sec?"'),
    ],
)
def test_a_line_ends_with_the_first_sentence_that_stands_alone(text, line):
    def logits_after(tokens):
        return 50 * np.eye(128, dtype=np.float32)[[*text.encode(), 0][len(tokens)]]

    request = WriteLine(ChatPrompt("", ()), temperature=0, seed=0)
    assert sample_line(request, Letters(), logits_after).text == line
