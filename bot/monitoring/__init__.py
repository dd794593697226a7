"""What `clozebot serve` tells its operator. docs/monitoring.md describes it."""
