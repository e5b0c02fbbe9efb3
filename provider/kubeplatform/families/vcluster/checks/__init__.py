"""What can be found wrong before any write. Where the platform's behaviour is unknown, a rule only warns."""
