"""Models that run on this machine: fetching, preparing and running them."""

import os

# Once imported, onnxruntime reports to Microsoft. Its own switch comes too late to stop that.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
