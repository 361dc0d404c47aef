"""Updates put into words. Every number comes from the stream of update records."""
