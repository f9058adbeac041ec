"""Results for people: text, plots, the page and the C header."""
