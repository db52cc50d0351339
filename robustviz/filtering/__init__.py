"""One filter loop and its rules."""
