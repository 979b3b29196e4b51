"""What the Larger than Life kernel and its caller agree on."""

LANES = 64  # cells at a time, and so the shortest row
# The plan: the cells in a block, before the line's first and in a row; and the rule's figures.
BLOCK, LEAD, ROW, CENTRE, STATES = range(5)
