"""What a printout claims: ours, the exercise's, the puzzle's or a student's.

`scanner` turns the text into items, `series` gives a role to the numbers that words left open, and
`assembly` puts the items into runs of cycles. None of them sees the truth.
"""
