# Completion for git goal. git's own completion calls _git_goal for `git goal`.

__git_goal_reply() {
  local value rest
  COMPREPLY=()
  while IFS=$'\t' read -r value rest; do
    [[ $value == *= ]] || value+=' '
    COMPREPLY+=("$value")
  done < <(git-goal hook complete "$@" 2>/dev/null)
}

_git_goal() {
  local at=${__git_cmd_idx:-1} word=${words[cword]}
  __git_goal_reply "${words[@]:at+1:cword-at-1}" "$word"
}

__git_goal_direct() {
  local words
  read -r -a words <<<"${COMP_LINE:0:COMP_POINT}."
  local last=$((${#words[@]} - 1))
  __git_goal_reply "${words[@]:1:last-1}" "${words[last]%.}"
}

complete -o default -o nospace -F __git_goal_direct git-goal
