"""Policies for what comes in and what goes out, after Bertino, Dai, Lin and Kantarcioglu."""
