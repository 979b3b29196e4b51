"""Rules as circuits on bit planes, shared by every bit-sliced kernel."""
