"""Text to speech. It is imported only by its own process."""
