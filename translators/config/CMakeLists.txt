# Checks configuration, and decides which version of each source is served. It may use engine/ and all
# that engine/ may.
jobglot_library(config jobglot_engine)
