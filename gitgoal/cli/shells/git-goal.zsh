#compdef git-goal
#description track goals, and let evidence decide when they are met

# zsh's completion for git calls _git-goal for `git goal`.
_git-goal() {
  local line
  local -a whole open
  for line in ${(f)"$(git-goal hook complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    line=${${line//:/\\:}/$'\t'/:}
    if [[ $line == [^:]#=:* ]]; then open+=($line); else whole+=($line); fi
  done
  compset -P '--*='
  if (($#whole + $#open)); then
    _describe 'git goal' whole -- open -S ''
  else
    _files
  fi
}

# The completion that comes with git itself calls this one instead, with the words laid out as in bash.
_git_goal() {
  emulate -L zsh -o extended_glob
  local -a given=("${(@)words[${words[(i)goal]},cword+1]}")
  local -a words=("${given[@]}")
  local CURRENT=$#given
  _git-goal && _ret=0
}

if [[ $funcstack[1] == _git-goal ]]; then _git-goal "$@"; else compdef _git-goal git-goal; fi
