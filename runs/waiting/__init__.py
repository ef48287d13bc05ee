"""The two routes that wait, `sync/poll` and `runs/stream`, without a thread or connection each.

Their views are ordinary, and answer at once. Through a `Wait` they tell the `shell` around them
to hold the request, and it calls them again when the `watcher` has news. The `roll_call`
spares an idle poll the first call.
"""
