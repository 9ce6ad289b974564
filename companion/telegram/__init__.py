"""The face that lives in a Telegram chat."""
