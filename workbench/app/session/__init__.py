"""One visitor's runs and uploads, and the threads that work on them."""
