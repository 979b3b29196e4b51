"""Many boards of one shape at once.

`plan` sorts the boards into parts that can run together, and gives each part the quickest runner:
`LaneRunner` (one board a bit, compiled), `Arrays` (NumPy) or `Universes` (one board at a time).
A part runs in groups, of as many boards as its runner holds.
"""
