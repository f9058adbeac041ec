"""The rule language, from text to a program. Standard library only."""
