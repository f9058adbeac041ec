"""A strategy as a stand-alone player. Each export is a table of positions, and holds no rule."""
