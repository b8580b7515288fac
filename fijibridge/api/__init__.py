"""The public functions: they convert and interpret the inputs, and pick the engine."""
