"""The service: database, desk rules, jobs, API, dashboard and command line."""
