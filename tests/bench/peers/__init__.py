"""What Ballast is timed beside."""
