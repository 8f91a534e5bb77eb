# Completion of jobglot and jobglotd for fish. It is installed under each one's name.

set -g __jobglot_helper (dirname (realpath (status filename)))/../../jobglot/complete

function __jobglot_complete
    set -l unfinished (commandline --current-token --cut-at-cursor)
    set -l lines ($__jobglot_helper (commandline --current-process --tokenize --cut-at-cursor) "$unfinished")
    set -l flag (string match --regex -- '^--[^=]*=' "$unfinished")
    set -l value (string replace --regex -- '^--[^=]*=' '' "$unfinished")
    set -l choices $lines[2..]
    switch $lines[1]
        case files
            set choices (__fish_complete_path "$value")
        case folders
            set choices (__fish_complete_directories "$value")
    end
    printf '%s\n' "$flag"$choices
end

complete --command (basename (status filename) .fish) --no-files --arguments '(__jobglot_complete)'
