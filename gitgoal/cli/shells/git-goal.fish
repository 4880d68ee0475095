# Completion for git goal.

function __git_goal_complete
    set -l words (commandline -opc)
    set -l at 1
    string match -q '*git-goal' -- $words[1]; or set at (contains -i goal $words)
    set -e words[1..$at]
    set -l word (commandline -ct)
    set -l found (git-goal hook complete $words "$word" 2>/dev/null)
    if set -q found[1]
        set -l option (string match -r -- '^--[^=]+=' "$word")
        printf '%s\n' "$option"$found
    else
        __fish_complete_path "$word"
    end
end

complete -c git-goal -f -a '(__git_goal_complete)'
complete -c git -f -n '__fish_git_using_command goal' -a '(__git_goal_complete)'
