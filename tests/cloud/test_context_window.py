import re
from contextlib import closing

import pytest
from llama_cpp import Llama

from companion.cloud.adapter import Prompt
from companion.cloud.context_window import prompt_tokens
from companion.core.disk.paths import ASSETS, models_folder
from companion.core.domain.classification import REACTION_LANGUAGES
from tests.support.reply_model import small_instruct_model


@pytest.mark.parametrize("language", sorted(REACTION_LANGUAGES))
def test_the_estimate_is_not_below_a_real_tokenizers_count(real_models, language):
    path = str(small_instruct_model(models_folder()))
    source = (ASSETS / "reactions" / f"{language}.toml").read_text("utf-8")
    lines = re.findall(r'"([^"\n]{20,})"', source)
    with closing(Llama(path, vocab_only=True, verbose=False)) as model:
        real = len(model.tokenize("\n".join(lines).encode()))
    assert real <= prompt_tokens(Prompt("\n".join(lines), (), {})) <= 1.5 * real
