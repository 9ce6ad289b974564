"""Model-written messages, for filling a chat."""

from models.training.examples import own_examples


def everyday_messages():
    return [example.message for folder in ("chat", "stories") for example in own_examples(folder)]
