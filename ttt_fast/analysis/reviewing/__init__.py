"""The parts of `review`."""
