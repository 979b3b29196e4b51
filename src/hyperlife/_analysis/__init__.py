"""What a pattern becomes, and what random soups leave behind.

An *object* is a still life, an oscillator or a spaceship that does not split into parts that each
live alone just as they do together. A *cluster* is cells that stay within reach of each other, so
it holds whole objects. A pattern has *settled* once it is clusters that repeat and never meet.
"""
