"""Completes the OpenAPI spec that flask-smorest builds from the routes."""
