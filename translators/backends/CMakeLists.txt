# One folder for each format, which fills in the tables of core/backend.h. A backend may use any folder
# of translators/ but engine/, config/ and another backend.
jobglot_add_subdirectories(*/CMakeLists.txt)
