"""Writing text for terminals and spreadsheets."""
