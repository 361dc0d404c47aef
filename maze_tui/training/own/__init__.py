"""What it takes to rewind, check and interrupt a learner that a user wrote."""
