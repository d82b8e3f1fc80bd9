cores: all
# workflow/hooks.py decides what is stale, and holds the lock.
rerun-triggers: mtime
rerun-incomplete: true
nolock: true
# The default scheduler starts a solver for each decision.
scheduler: greedy
