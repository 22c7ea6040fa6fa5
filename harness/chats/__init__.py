"""`Dataset`, and one reader for each format."""
