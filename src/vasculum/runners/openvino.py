"""Runs an ONNX model in this process, on the CPU, in bf16 where the processor has it."""

import hashlib
import queue
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

from vasculum.drafts import draft_of
from vasculum.runners import Tensor

# OpenVINO's model converter reports usage over the network as it is imported. Nothing here needs it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

# OpenVINO's binding sets itself up on first use, and deadlocks with the GIL if two threads get there together.
_FIRST_RUN = threading.Lock()


class OpenVinoRunner:
    def __init__(self, model: Path, streams: int) -> None:
        """`streams` calls can run side by side; they share out the cores."""
        compiled = _compiled(model, streams)
        self._has_run = False
        self._idle: queue.LifoQueue[openvino.InferRequest] = queue.LifoQueue()
        for _ in range(streams):
            self._idle.put(compiled.create_infer_request())

    def run(self, *inputs: Tensor) -> list[Tensor]:
        if not self._has_run:
            with _FIRST_RUN:
                outputs = self._infer(inputs)
                self._has_run = True
                return outputs
        return self._infer(inputs)

    def _infer(self, inputs: tuple[Tensor, ...]) -> list[Tensor]:
        request = self._idle.get()
        try:
            request.start_async(list(inputs), share_inputs=True)
            request.wait()
            return [output.data.copy() for output in request.output_tensors]
        finally:
            self._idle.put(request)

    def ready(self) -> bool:
        return True


def _compiled(model: Path, streams: int) -> openvino.CompiledModel:
    """Kept beside the model, so that later starts only map it into memory."""
    core = openvino.Core()
    has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    options = {
        "INFERENCE_PRECISION_HINT": "bf16" if has_bf16 else "f32",
        "NUM_STREAMS": str(streams),
        "ENABLE_CPU_PINNING": "NO",  # the other services want the same cores
    }
    model = model.resolve()
    identity = (model, model.stat().st_mtime_ns, openvino.get_version(), core.get_property("CPU", "FULL_DEVICE_NAME"))
    cache = model.with_suffix(".compiled") / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    if cache.is_dir():
        return core.compile_model(model, "CPU", options | {"CACHE_DIR": str(cache)})
    for outdated in set(cache.parent.glob("[0-9a-f]*")) - {cache}:
        shutil.rmtree(outdated, ignore_errors=True)
    compiled = None
    # OpenVINO writes in place, where another process could map half a file. A full or read-only disk costs only time.
    with suppress(OSError, RuntimeError), draft_of(cache) as draft:
        compiled = core.compile_model(model, "CPU", options | {"CACHE_DIR": str(draft)})
    return compiled or core.compile_model(model, "CPU", options)
