"""Files, arrays and what their values mean; TIFFs and ROIs for Fiji."""
