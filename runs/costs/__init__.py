"""What runs cost: their usage, an org's own prices, and what a realm spends in a month."""
