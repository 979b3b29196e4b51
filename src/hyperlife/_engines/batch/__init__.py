"""Many boards of one shape at once.

`plan` sorts the boards into parts that can run together, and gives each part the quickest runner:
`lanes` (one board a bit, compiled), `arrays` (NumPy) or `universes` (one large board at a time).
"""
