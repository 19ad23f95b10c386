"""What admins watch: alerts and the audit log."""
