"""A Jobglot backend for Nomad and its JSON jobs. See docs/interfaces/plugins.md."""
