# shellcheck shell=sh
# jobglot_put r|rx PATH SOURCE. Other replicas may do the same at once, so a file only ever appears
# by renaming. One that holds something else is kept as PATH~.
jobglot_put() (
  holds() { [ "$(base64 <"$1")" = "$2" ]; }
  file=${jobglot_folder:?}/$2
  wanted=$(jobglot_read "$3" | base64) || exit
  if [ -f "$file" ] && holds "$file" "$wanted" && { [ "$1" = r ] || [ -x "$file" ]; }; then exit 0; fi
  new=$(mkdir -p "${file%/*}/" && mktemp "$file.XXXXXX") || exit
  trap 'rm -f "$new" "$new~"' EXIT
  jobglot_read "$3" >"$new" && chmod "+$1" "$new" || exit
  if [ -e "$file" ]; then
    cp -p "$file" "$new~" && old=$(base64 <"$new~") && backup=$file~ || exit
    while [ -e "$backup" ] && ! holds "$backup" "$old"; do backup=$backup~; done
    [ "$old" = "$wanted" ] || mv -f "$new~" "$backup" || exit
  fi
  mv -f "$new" "$file"
)
