"""Checkpoints to ONNX, INT8, TorchScript and TensorRT, each compared with PyTorch."""
