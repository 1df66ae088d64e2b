"""What people read about games: transcripts, declarations and leads on collusion."""
