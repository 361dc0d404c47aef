"""The same loop and learners, compiled. Only `kernel` and `instances` import Numba."""
