"""Games with a person: the levels, the game in progress, and the page's server."""
