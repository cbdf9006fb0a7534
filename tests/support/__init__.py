"""What several tests share: simulated animals, naive twins, and drivers of browsers and views."""
