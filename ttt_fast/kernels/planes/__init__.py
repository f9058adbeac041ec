"""Bit-sliced play: each SIMD instruction works on 1,024 games at once. plane.py explains the idea."""
