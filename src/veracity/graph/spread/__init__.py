"""Trace a spread to its origin, by likelihood or by centrality."""
