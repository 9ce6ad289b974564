"""Opens a speech model on onnxruntime."""

from pathlib import Path

import onnxruntime
from onnxruntime import GraphOptimizationLevel, InferenceSession


def open_session(model: Path | bytes, *, optimise: bool = False) -> InferenceSession:
    """Optimising takes up to a second, and speeds up only a graph that is run in small steps."""
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_seed(1)  # a voice draws on chance, and a replay should sound the same
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the reflex runs too
    if not optimise:
        options.graph_optimization_level = GraphOptimizationLevel.ORT_DISABLE_ALL
    return InferenceSession(model, options, ["CPUExecutionProvider"])
