"""The peers of the large solvers. Each runs in a process of its own, and prints plain numbers."""
