"""The steps that agents report under their phases."""
