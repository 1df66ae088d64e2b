"""Players that the service provides."""
