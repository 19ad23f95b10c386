"""A throwaway desk to look around in."""
