"""Asks for patterns: predecessors, still lifes, oscillators and ships.

A *question* (`periodic`, `predecessors`) becomes a *problem*: Boolean variables under constraints.
Two *methods*, `sat` and `backtracking`, take *turns* at it in a `race`. Each keeps a list of the
*pieces* of the problem that it has yet to search, and the first to empty its list ends the search.
"""
