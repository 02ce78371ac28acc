# missing WHAT: ends the script for want of a peer or a checker. That is a skip, but in CI a failure.
missing() {
    if [ "${CI:-}" = true ]; then
        echo "$1 is missing, and CI may not skip its test" >&2
        exit 1
    fi
    echo "skipped: $1 is missing"
    exit 0
}
