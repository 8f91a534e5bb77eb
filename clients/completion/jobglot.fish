# Completion of jobglot and jobglotd for fish. It is installed under each one's name.

function __jobglot_complete
    set -l unfinished (commandline --current-token --cut-at-cursor)
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l program (string replace --regex -- '^~/' "$HOME/" $words[1])
    set -l lines ($program __complete $words[2..] "$unfinished" 2>/dev/null)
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
