"""Common sense as a linear program, which corrects the answers of any method."""
