"""Models: their declarations in the spec, and the files built from them."""
