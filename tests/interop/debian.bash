# unpack_debian FOLDER PACKAGE...: unpacks Debian packages there once, without root. Fails where there is no apt.
unpack_debian() {
    local folder=$1
    shift
    [ -e "$folder/unpacked" ] && return
    command -v apt-get > /dev/null || return
    mkdir -p "$folder/lists/partial" "$folder/cache"
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
    (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download "$@") || return
    for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder"; done
    rm -r "$folder/lists" "$folder/cache" "$folder"/*.deb
    touch "$folder/unpacked"
}
