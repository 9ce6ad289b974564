"""The passphrase, as the window asks for it."""
