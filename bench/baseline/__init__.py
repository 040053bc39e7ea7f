"""Compares the tool with an earlier commit. docs/performance.md has the method."""
