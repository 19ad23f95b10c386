"""The parts that need torch. Nothing outside imports them until an encoder is put to work."""
