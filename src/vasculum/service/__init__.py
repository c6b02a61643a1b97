"""What the four HTTP services share."""
