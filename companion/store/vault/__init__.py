"""The home's files as a whole: backing up, scrubbing, locking and restoring."""
