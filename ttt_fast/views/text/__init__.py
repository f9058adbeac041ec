"""Each result as text for people. Standard library only."""
