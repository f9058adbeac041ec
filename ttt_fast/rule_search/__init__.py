"""The search for rule lists: every item that a vocabulary can make, and branch and bound over lists of them."""
