"""Claims with intervals that cannot both hold."""
