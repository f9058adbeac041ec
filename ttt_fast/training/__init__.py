"""What training an agent needs: an environment, the values of moves, and recorded games as arrays."""
