"""Finds the changes that turn RoBERTa into deepset's roberta-base-squad2.

Users have RoBERTa for the classifier. So only the main part of each change is shipped, which
spares them a download of 496 MB.
"""

from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from companion.local.manifest import BaseModel, load_manifest

RANK = 32
SQUAD2 = BaseModel("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4", ())


def squad_changes() -> dict[str, Any]:
    """The changes, as `companion.local.adapter` reads them, and the head that marks an answer."""
    before, tuned = (
        load_file(hf_hub_download(each.repository, "model.safetensors", revision=each.revision))
        for each in (load_manifest().english, SQUAD2)
    )
    tensors = {}
    for name, after in tuned.items():
        short = name.removeprefix("roberta.")
        if name.startswith("qa_outputs."):
            tensors[name] = after
        elif name in before and after.ndim == 1:
            tensors[f"{short}.change"] = after - before[name]
        elif short.startswith("encoder."):
            left, sizes, right = np.linalg.svd(after - before[name], full_matrices=False)
            layer = short.removesuffix(".weight")
            tensors[f"{layer}.up"] = left[:, :RANK] * sizes[:RANK]
            tensors[f"{layer}.down"] = right[:RANK]
    return tensors
