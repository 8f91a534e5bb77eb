"""What the Python tests share: the two programs, and clients of the real managers."""
