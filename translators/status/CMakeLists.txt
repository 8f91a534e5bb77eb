# What the backends share to turn a manager's words about its jobs into neutral statuses. It knows no
# particular manager, and may use core/ and document/.
jobglot_library(status jobglot_core jobglot_document)
