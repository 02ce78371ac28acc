# peer_python NAME PACKAGE...: prints the path of a Python that has these packages, which it installs once.
peer_python() {
    local folder=$KERNWERK_TOOLS/$1
    shift
    if [ "$(cat "$folder/installed" 2> /dev/null)" != "$*" ]; then
        python3 -m venv --clear "$folder" && "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || return
        echo "$*" > "$folder/installed"
    fi
    echo "$folder/bin/python"
}
