"""Zeroes the unused space inside a database's pages.

`secure_delete` zeroes a deleted row. But when SQLite shares rows out between pages, it can leave
an old copy of one in a page's unused middle, and only VACUUM would remove that. The layouts here
are from sqlite.org/fileformat2.html and zetetic.net/sqlcipher/design.
"""

import errno
import hashlib
import hmac
import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from companion.core.disk.cipher import Key

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers import Cipher
    from cryptography.hazmat.primitives.ciphers.modes import CBC

PAGE_SIZE = 4096
# Below this, the first byte of an overflow page is 0 or 1, and so is never taken for a type.
MAX_PAGES = 2**25 - 1
# The size of the header, by the type of page: index interior, index leaf and table leaf.
_HEADER_SIZES = {2: 12, 10: 8, 13: 8}
_LOG_HEADER, _FRAME_HEADER = 32, 24
_VECTOR, _MAC = 16, 64


def in_log(log: Path, frames: int) -> set[int]:
    """The numbers of the pages in the first frames of a write-ahead log.

    There are none if another program has given the database pages of another size.
    """
    numbers: set[int] = set()
    with log.open("rb", buffering=0) as file:
        if int.from_bytes(file.read(_LOG_HEADER)[8:12]) != PAGE_SIZE:
            return numbers
        for frame in range(frames):
            file.seek(_LOG_HEADER + frame * (_FRAME_HEADER + PAGE_SIZE))
            numbers.add(int.from_bytes(file.read(4)))
    return numbers


def zero_unused(file: BinaryIO, key: Key | None, numbers: Iterable[int]) -> None:
    """Zeroes the unused space of those pages, in place. Nothing else may be using the file.

    A power cut could tear a page, so the file must be a draft, or its log must still hold them.
    """
    cipher = _PageCipher(key) if key else None
    for number in sorted({*numbers} - {1}):  # the first holds only the schema
        file.seek(start := (number - 1) * PAGE_SIZE)
        if len(stored := file.read(PAGE_SIZE)) < PAGE_SIZE:
            break
        page = cipher.decrypt(stored, number) if cipher else stored
        if page and (zeroed := _zeroed(page)):
            file.seek(start)
            if file.write(cipher.encrypt(zeroed, number) if cipher else zeroed) < PAGE_SIZE:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
    file.flush()
    os.fsync(file.fileno())


def _zeroed(page: bytes) -> bytes | None:
    """The page with zeros between its list of cells and the cells. None if it needs no change."""
    kind, _, count, end = struct.unpack_from(">BHHH", page)
    # A page of auto-vacuum's pointer map can begin with 2 as well, and then its count is 0.
    if not (header := _HEADER_SIZES.get(kind)) or not count:
        return None
    start = header + 2 * count
    if not start < end <= len(page) or page.count(0, start, end) == end - start:
        return None
    if min(struct.unpack_from(f">{count}H", page, header)) < end:  # damaged
        return None
    return page[:start] + bytes(end - start) + page[end:]


class _PageCipher:
    """SQLCipher 4's page: AES-256-CBC, then the vector, then an HMAC of both and the number."""

    def __init__(self, key: Key) -> None:
        self._secret = key.secret
        salt = bytes(byte ^ 0x3A for byte in key.salt)
        self._mac_key = hashlib.pbkdf2_hmac("sha512", key.secret, salt, 2, dklen=32)

    def decrypt(self, stored: bytes, number: int) -> bytes | None:
        """None unless the page is whole, and laid out as expected."""
        signed, mac = stored[:-_MAC], stored[-_MAC:]
        if mac != self._mac(signed, number):
            return None
        return self._cipher(signed[-_VECTOR:]).decryptor().update(signed[:-_VECTOR])

    def encrypt(self, page: bytes, number: int) -> bytes:
        vector = os.urandom(_VECTOR)
        signed = self._cipher(vector).encryptor().update(page) + vector
        return signed + self._mac(signed, number)

    def _cipher(self, vector: bytes) -> "Cipher[CBC]":
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        return Cipher(algorithms.AES(self._secret), modes.CBC(vector))

    def _mac(self, signed: bytes, number: int) -> bytes:
        return hmac.digest(self._mac_key, signed + number.to_bytes(4, "little"), "sha512")
