"""The child process that downloads the base models and merges our adapters into them."""

import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from companion.core.errors import CompanionError, LocalModelError
from companion.local.adapter import Adapter
from companion.local.catalogue import load_catalogue
from companion.local.checksums import seal
from companion.local.child import Parent
from companion.local.download import download_all, is_downloaded
from companion.local.gguf_export import export_gguf
from companion.local.onnx_export import export_onnx
from companion.local.preparation import MISSING, NO_DOWNLOAD, Outcome, Progress


def prepare_all(models: Path, report: Callable[[Progress], None], *, may_download: bool) -> None:
    catalogue = load_catalogue(models)
    exporters = {catalogue.classifier: export_onnx, catalogue.writer: export_gguf}
    models.mkdir(parents=True, exist_ok=True)
    with FileLock(models / "lock"):  # homes share this folder
        needed = catalogue.broken()
        if may_download:
            download_all([model.base for model in needed], models, "the local model", report)
        elif not all(is_downloaded(model.base, models) for model in needed):
            raise LocalModelError(MISSING)
        for model in (model for model in exporters if model in needed):
            report(Progress("Preparing the local model", 1.0))
            for outdated in models.glob(f"{model.adapter.stem}-*"):
                outdated.unlink()
            exporters[model](model.source, model.path, adapter=Adapter(model.adapter))
            seal(model.path)


def main() -> None:
    parent, models = Parent(), Path(sys.argv[1])
    try:
        prepare_all(models, parent.send, may_download=NO_DOWNLOAD not in sys.argv)
    except CompanionError as error:
        parent.send(Outcome(str(error)))
    except OSError as error:
        parent.send(Outcome(f"Cannot save the local model in {models}: {error.strerror or error}."))
    else:
        parent.send(Outcome())


if __name__ == "__main__":
    main()
