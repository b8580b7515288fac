"""From a file or an array to interpreted pixels, and back to files that ImageJ opens."""
