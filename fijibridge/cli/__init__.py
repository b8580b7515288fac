"""Each command parses its flags, calls the package and prints."""
