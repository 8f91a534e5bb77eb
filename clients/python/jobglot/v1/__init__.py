"""The messages and stubs of proto/jobglot/v1, as `./dev generate` writes them."""
