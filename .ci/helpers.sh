# Functions for .ci/run.

logs=$(mktemp -d)
declare -A running=()

# Prints a heading, with the time since the start.
step() {
  printf '\n== %d:%02d %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$1"
}

# start NAME COMMAND... runs a command in the background, in a process group of its own.
start() {
  set -m
  "${@:2}" >"$logs/$1" 2>&1 </dev/null &
  running[$1]=$!
  set +m
}

# finish NAME waits for that command and prints its output. It fails if the command did.
finish() {
  local status=0
  wait "${running[$1]}" || status=$?
  unset "running[$1]"
  cat "$logs/$1"
  if [ "$status" -ne 0 ]; then echo "The step \"$1\" failed with status $status." >&2; fi
  return "$status"
}

clean_up() {
  for group in "${running[@]}"; do kill -- "-$group" 2>/dev/null || true; done
  rm -r "$logs"
}
trap clean_up EXIT

# Lists a hash for each file at or under these paths, except the files that Git ignores.
hash_files() {
  git ls-files -z --cached --others --exclude-standard "$@" | xargs -0 sha256sum
}

# Prints one short hash of its input.
digest() {
  sha256sum | cut -c1-32
}
