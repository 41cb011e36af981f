"""Rank nodes by trust: one module for each family of methods."""
