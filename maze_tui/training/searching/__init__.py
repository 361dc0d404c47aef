"""Finding moments in a timeline: where a condition holds, or an entry was written."""
