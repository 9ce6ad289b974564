import random

import numpy as np
import pytest

from companion.local.constrained import decode

END = 0


def always(*odds):
    return lambda written: np.log(np.array(odds, np.float32))


def test_the_likeliest_line_is_given_unless_it_is_to_be_avoided():
    lines, odds = [(1, END), (2, END)], always(0.1, 0.5, 0.4)
    assert decode(lines, [], [], odds) == (1, END)
    assert decode(lines, [], [(1, 2, END)], odds) == (2, END)


@pytest.mark.parametrize(("second", "given"), [(0.3, (2, 3, END)), (0.05, (1, END))])
def test_a_particular_line_needs_every_token_to_be_likely(second, given):
    assert decode([(1, END)], [(2, 3, END)], [], always(0.1, 0.1, 0.5, second)) == given


@pytest.mark.parametrize("seed", range(50))
def test_it_always_ends_in_a_given_line(seed):
    rng = random.Random(seed)

    def some(count):
        return [(*rng.choices([1, 2, 3], k=rng.randint(1, 4)), END) for _ in range(count)]

    def odds(written):
        return np.log(np.random.default_rng([seed, *written]).dirichlet([0.5] * 4))

    lines, if_sure = some(rng.randint(1, 6)), some(rng.randint(0, 9))
    assert decode(lines, if_sure, some(3), odds) in lines + if_sure
