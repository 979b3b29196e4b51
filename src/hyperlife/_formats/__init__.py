"""Pattern files: `reading` and `writing` them, and in `registry` a row for each format."""
