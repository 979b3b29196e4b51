"""Rules as circuits on bit planes, shared by every bit-sliced kernel.

Kernels import `stencil`, `registers` and `circuits`, which import nothing of `_rules`, since all
that a kernel imports is part of its key in the cache. Engines import `scope`, `choice`, `tuning`.
"""
