"""Email to the desk's people, from an outbox."""
