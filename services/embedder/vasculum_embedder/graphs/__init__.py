"""ONNX graphs written straight from a checkpoint's tensors, so that serving needs no torch."""
