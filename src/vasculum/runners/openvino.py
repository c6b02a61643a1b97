"""Runs an ONNX model in this process, on the CPU, in bf16 where the processor has it."""

import queue
import sys
import threading
from pathlib import Path

from vasculum.runners import Tensor

# OpenVINO's model converter reports usage over the network as it is imported. Nothing here needs it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

# OpenVINO's binding sets itself up on first use, and deadlocks with the GIL if two threads get there together.
_FIRST_RUN = threading.Lock()


class OpenVinoRunner:
    def __init__(self, model: Path, streams: int) -> None:
        """`streams` calls can run side by side; they share out the cores."""
        core = openvino.Core()
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        compiled = core.compile_model(
            model,
            "CPU",
            {
                "INFERENCE_PRECISION_HINT": "bf16" if has_bf16 else "f32",
                "NUM_STREAMS": str(streams),
                "ENABLE_CPU_PINNING": "NO",  # the other services want the same cores
            },
        )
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
