"""The child process that reads one picture, and answers with it or with why it cannot."""

import importlib
import queue

import msgspec

from companion.core.errors import InputError
from companion.local.child import Parent
from companion.media.pictures import read_in_process


def main() -> None:
    importlib.import_module("pi_heif")  # on Windows, this can hang once a thread waits for input
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    parent = Parent(lines.put)
    try:
        parent.send(read_in_process(msgspec.json.decode(lines.get(), type=bytes)))
    except InputError as error:
        parent.send(str(error))


if __name__ == "__main__":
    main()
