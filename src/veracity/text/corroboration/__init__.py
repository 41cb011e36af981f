"""From texts to claims, one module for each kind of text.

Each gives a table of *passages*: row (of the texts), source, passage, object, value and weight.
"""
