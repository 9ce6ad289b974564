"""How llama.cpp is built for other people's processors. The launcher imports this before set-up."""

from __future__ import annotations  # the launcher has yet to check the version of Python

import platform
import re
import shutil
from pathlib import Path

# One library for each, of which llama.cpp loads the best that the processor can run. It offers
# fourteen, at a minute of compiling each. NumPy needs SSE4.2 anyway, and AVX2 is the big step.
VARIANTS = ("sse42", "haswell")

_VARIANT = re.compile(r"^ *ggml_add_cpu_backend_variant\((\w+).*\n", re.MULTILINE)


def options() -> str:
    """On x86, GGML_NATIVE=off alone would still assume AVX2, FMA, F16C and BMI2."""
    if platform.machine().lower() not in {"x86_64", "amd64"}:
        return "-DGGML_NATIVE=off"
    chosen_when_run = "-DGGML_BACKEND_DL=on -DGGML_CPU_ALL_VARIANTS=on"
    return f"-DGGML_NATIVE=off {chosen_when_run} -DCMAKE_INSTALL_BINDIR=llama_cpp/lib"


def unpack(archive: Path, folder: Path) -> Path:
    """The source of llama-cpp-python, with only our variants left in."""
    shutil.unpack_archive(archive, folder)
    (source,) = folder.iterdir()
    recipe = source / "vendor" / "llama.cpp" / "ggml" / "src" / "CMakeLists.txt"
    recipe.write_text(keep_variants(recipe.read_text("utf-8")), "utf-8")
    # The wheel carries this one file of licences, and would leave out llama.cpp's own.
    with (source / "LICENSE.md").open("ab") as licence:
        licence.write(b"\nllama.cpp:\n\n" + (source / "vendor/llama.cpp/LICENSE").read_bytes())
    return source


def keep_variants(recipe: str) -> str:
    if gone := set(VARIANTS) - set(_VARIANT.findall(recipe)):
        raise LookupError(f"llama.cpp no longer has the variant {', '.join(sorted(gone))}.")
    return _VARIANT.sub(lambda line: line[0] if line[1] in VARIANTS else "", recipe)
