"""Game-tree search from one position: for proofs, and for the rules that look ahead."""
