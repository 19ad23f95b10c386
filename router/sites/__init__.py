"""The fatwa sites that send questions, and their API keys."""
