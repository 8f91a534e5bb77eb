"""A Jobglot backend for Grid Engine, which reads and writes qsub scripts. See docs/plugins.md."""
