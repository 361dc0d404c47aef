"""Searches through a timeline: for a step at which a condition holds, or for an entry's writes."""
