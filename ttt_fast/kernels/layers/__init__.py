"""The inner loops of a pass over the game graph, and the perfect hash that gives each position its slot."""
