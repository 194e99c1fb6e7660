"""The transition model predicts what a tactic will do. `load.py` is the way in.

The light model predicts with NumPy alone. Only `t5.py`, `tensors.py` and `training/` import torch.
"""
