"""Each result as a picture, drawn with matplotlib."""
