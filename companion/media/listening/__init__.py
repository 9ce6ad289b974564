"""Speech to text. It is imported only by its own process."""
