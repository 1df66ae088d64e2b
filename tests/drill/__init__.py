"""The fault drill: many games are played while the service is harmed, and then every receipt is checked."""
