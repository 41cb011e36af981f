"""The truthfulness, completeness and bias of documents."""
