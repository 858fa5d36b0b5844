"""What each route to workers needs to know about the outside world."""
