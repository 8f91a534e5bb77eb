# The operator's profiles. See docs/profiles.md.
profiles: []
