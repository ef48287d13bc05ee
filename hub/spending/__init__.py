"""What each realm spends on models in a month, and the budget that it may have."""
