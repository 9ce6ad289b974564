"""Recording and playing. Qt Multimedia is loaded only when one of them is first wanted."""
