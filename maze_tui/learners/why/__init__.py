"""The explanations behind `w`: updates in words. Every number comes from the update log."""
