"""The ground: errors, arguments, text, files, the machine's limits, threads and signals."""
