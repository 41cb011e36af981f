"""Predict trust: families of features for a pair of nodes, and what learns from them."""
