"""Asks for a file. Each picker is freed when it closes, since it holds threads and descriptors."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def pick_file(
    parent: QWidget,
    title: str,
    kinds: str,
    use: Callable[[Path], object],
    *,
    save_as: str = "",
) -> None:
    """One that exists; or with `save_as`, which is the name to suggest, one to write."""
    dialog = QFileDialog(parent, title, QDir.homePath(), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(Path(save_as).name)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda path: use(Path(path)))
    dialog.open()
