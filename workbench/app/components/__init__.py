"""What all the views are built from."""
