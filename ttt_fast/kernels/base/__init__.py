"""What every kernel is built from: compiling, pointers, bit operations and hash tables."""
