"""Trains the classifier and the writer. The app never imports this."""
