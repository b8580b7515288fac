"""The descent, the types of error, and the result."""
