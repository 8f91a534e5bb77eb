"""A Jobglot backend for Nomad, which reads and writes its JSON jobs. See docs/interfaces/plugins.md."""
