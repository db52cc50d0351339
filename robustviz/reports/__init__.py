"""What a user takes away: tables, self-contained pages, and the lines that repeat a result."""
