"""What is derived from the logs, and can be made again from them."""
