"""`make faults`: what a real Hub does under crashes, outages, races and bad input."""
