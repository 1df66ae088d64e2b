"""Running the service on one machine: gunicorn, the supervisor, the private Redis and the data directory."""
