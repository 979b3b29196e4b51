"""What random soups leave."""
