"""A rule as HashLife's kernels take it: a stencil on bits where it has one, or a tree on bytes."""

import numpy as np
from numpy.typing import NDArray

from ..._compiler import Kernels, Readiness, load_kernels, readiness
from ..._rules.tree import Tree, tree_of
from ..._stencils import has_stencil
from ..._stencils.choice import RuleKernels, rule_kernels
from ..base import Settings
from .records import Form, Walk

KERNEL = "_engines.hashlife.kernel"


class CompiledRule:
    """`form`, `kernels` and `rules` change together, but never how the tree lies in memory."""

    form: Form
    kernels: Kernels
    rules: NDArray[np.uint64]

    def __init__(self, settings: Settings) -> None:
        phases, self._dimensions = settings.phases, settings.space.dimensions
        self._source: RuleKernels | None = None
        if has_stencil(phases[0], self._dimensions):
            self._source = rule_kernels(
                KERNEL, phases, self._dimensions, settings.specialised, Form
            )
            self.review(0.0)
        else:
            self.form, self.rules = _first_form(settings), _laid_out(_trees(settings))
            self.kernels = load_kernels(KERNEL, self.form)

    def review(self, seconds: float) -> None:
        """Hear of time spent stepping, which may bring faster kernels."""
        if self._source:
            self._source.review(seconds)
            stencil, self.kernels, self.rules = self._source.current
            self.form = Form(stencil, self._dimensions)


def readiness_of(settings: Settings) -> Readiness:
    return readiness(KERNEL, _first_form(settings))


def _first_form(settings: Settings) -> Form:
    phases, dimensions = settings.phases, settings.space.dimensions
    if has_stencil(phases[0], dimensions):
        return Form(rule_kernels(KERNEL, phases, dimensions, None, Form).quickest(), dimensions)
    return Form(Walk(_trees(settings)[0].inputs), dimensions)


def _trees(settings: Settings) -> list[Tree]:
    return list(filter(None, map(tree_of, settings.phases)))


def _laid_out(trees: list[Tree]) -> NDArray[np.uint64]:
    """The trees as `Walk` describes, each from its root down."""
    blocks: list[NDArray[np.integer]] = []
    roots, end = [], len(trees)
    for tree in trees:
        roots.append(end)
        entries = tree.entries[-1:]
        for _ in tree.inputs[1:]:
            end += entries.size
            nodes, numbers = np.unique(entries, return_inverse=True)
            blocks.append(end + tree.states * numbers.reshape(-1))
            entries = tree.entries[nodes]
        end += entries.size
        blocks.append(entries.reshape(-1))
    return np.concatenate([roots, *blocks]).astype(np.uint64)
