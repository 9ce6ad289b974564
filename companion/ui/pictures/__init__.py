"""Pictures on their way in, in the list, and enlarged."""
