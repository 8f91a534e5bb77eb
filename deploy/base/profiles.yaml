# The operator's profiles. See docs/profiles/README.md.
profiles: []
