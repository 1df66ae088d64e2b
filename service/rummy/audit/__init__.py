"""What makes a log provable. Nothing here needs Redis or Flask."""
