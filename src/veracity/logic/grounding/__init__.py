"""Rules over claims: which claims a name stands for, and which combinations break a rule."""
