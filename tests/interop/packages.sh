#!/usr/bin/env bash
# Each package of `make package` serves a new project outside the checkout.
set -euo pipefail
source tests/interop/packages.bash
git ls-files -z --cached --others --exclude-standard | tar --create --null --ignore-failed-read -T - -f "$work/source.tar"
make --silent install PREFIX="$work/first place"
cd "$work"

# as_in_readme LANGUAGE COMMAND...: the README's code prints what its comment says.
as_in_readme() { diff <(snippet "$1" | sed -nE 's,.* (//|#) ,,p' | grep .) <("${@:2}" || echo failed); }

echo "== C and C++, from a folder that has moved"
mv "first place" moved
tar --extract --file "$packages/kernwerk-$version-linux-x86_64.tar.gz"
diff --recursive --no-dereference moved "kernwerk-$version-linux-x86_64"
grep -q "^serde_json" moved/share/doc/kernwerk/LICENSE-THIRD-PARTY
cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$work/moved" -DWANTED="$version" > /dev/null
cmake --build cmake > /dev/null
main_job cmake/main_job
cmake/queens
export PKG_CONFIG_PATH=$work/moved/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs "kernwerk = $version")
cc -std=c99 "${warnings[@]}" queens.c "${flags[@]}" -o queens
LD_LIBRARY_PATH=moved/lib ./queens
printf '#include <iostream>\n#include <kernwerk.hpp>\nint main() {\n%s\n}\n' "$(snippet cpp)" > readme.cpp
c++ -std=c++17 "${warnings[@]}" readme.cpp "${flags[@]}" -o readme
as_in_readme cpp env LD_LIBRARY_PATH=moved/lib ./readme
readelf --dynamic queens | grep -F '[libkernwerk.so.1]' > /dev/null
readelf --dynamic moved/lib/kernwerk/libsvm/libsvm.so.3 | grep -F 'soname: [libsvm.so.4]' > /dev/null
for header in $(cd moved/include && find . -type f); do
    [[ $header == *.hpp || $header == */cutil.h ]] || cc -std=c99 "${warnings[@]}" -Wstrict-prototypes -fsyntax-only -xc - <<< "#include <$header>" -Imoved/include
    c++ -std=c++17 "${warnings[@]}" -Wsign-conversion -fsyntax-only -xc++ - <<< "#include <$header>" -Imoved/include
done

echo "== The library"
library=moved/lib/libkernwerk.so
python3 "$checkout/tests/abi/exports.py" $library "$checkout/bindings/java/target/classes"
old=$KERNWERK_TOOLS/packaging/x86_64-conda-linux-gnu/sysroot/lib64
for file in $library moved/lib/kernwerk/libsvm/libsvm.so moved/bin/kernwerk; do
    needs_old_glibc $file
    names_no_build_folder $file
done
[ "$("$old/ld-2.28.so" --library-path "$old:$KERNWERK_TOOLS/packaging/lib" moved/bin/kernwerk nqueens 8)" = 92 ]
python3 "$checkout/tests/driver/machine_code.py" moved/bin/kernwerk $library

echo "== Java"
rm -rf "$KERNWERK_TOOLS/maven-user/io/kernwerk"
$MVN --quiet --file maven compile -Dpackages="$packages" -Dmaven.repo.local="$KERNWERK_TOOLS/maven-user"
jar=$KERNWERK_TOOLS/maven-user/io/kernwerk/kernwerk/$version/kernwerk-$version.jar classes=maven/target/classes
mkdir unpacked
java=("$JAVA_HOME/bin/java" -Xcheck:jni -Djava.io.tmpdir=unpacked)
main_job "${java[@]}" --module-path "$jar:$classes" --module user/user.MainJob
main_job "${java[@]}" -cp $classes user.TwoLoaders "$jar" $classes
main_job "${java[@]}" -cp "$jar:$classes" user.TwoLoaders "$jar" $classes
printf 'import io.kernwerk.*;\nclass Readme { public static void main(String[] a) {\n%s\n}}\n' "$(snippet java)" > Readme.java
as_in_readme java "${java[@]}" -cp "$jar" Readme.java
machines=()
for _ in 1 2 3 4; do
    main_job "${java[@]}" -cp "$jar:$classes" user.MainJob &
    machines+=($!)
done
for machine in "${machines[@]}"; do wait "$machine"; done
java+=(-Djava.io.tmpdir=missing -cp "$jar:$classes")
"${java[@]}" user.MainJob 2> message && exit 1
grep -q 'the folder missing; set -Dkernwerk.tmpdir' message
main_job "${java[@]}" -Dkernwerk.tmpdir=unpacked user.MainJob
main_job "${java[@]}" -Dkernwerk.library=$library user.MainJob
rmdir unpacked
"${java[@]}" -Dos.arch=riscv64 user.MainJob 2> message && exit 1
grep -q 'for linux-riscv64; the packaged jar has it for linux-x86_64, linux-aarch64 and windows-x86_64' message

holds() { python3 -c 'import sys, zipfile; [zipfile.ZipFile(sys.argv[1]).getinfo(name) for name in sys.argv[2:]]' "$@"; }
holds "$packages/maven/io/kernwerk/kernwerk/$version/kernwerk-$version-sources.jar" io/kernwerk/Svm.java
holds "$packages/maven/io/kernwerk/kernwerk/$version/kernwerk-$version-javadoc.jar" io.kernwerk/io/kernwerk/Svm.html
holds "$packaged_jar" io/kernwerk/LICENSE-{MIT,APACHE,THIRD-PARTY}

echo "== .NET"
holds "$packages/nuget/Kernwerk.$version.nupkg" lib/{net8.0,netstandard2.0}/Kernwerk.{dll,xml} {build,buildTransitive}/net461/Kernwerk.targets
holds "$packages/nuget/Kernwerk.$version.nupkg" LICENSE-THIRD-PARTY
build_dotnet dotnet
main_job "$DOTNET_ROOT/dotnet" dotnet-out/User.dll
cmp dotnet-out/runtimes/linux-x64/native/libkernwerk.so $library
rm -r dotnet-out/runtimes/linux-x64
"$DOTNET_ROOT/dotnet" dotnet-out/User.dll 2> message && exit 1
grep -q 'The NuGet package has it for linux-x64, linux-arm64 and win-x64' message
printf 'using System;\nusing Kernwerk;\n%s\n' "$(snippet csharp)" > dotnet/MainJob.cs
build_dotnet dotnet
as_in_readme csharp "$DOTNET_ROOT/dotnet" dotnet-out/User.dll

echo "== Python"
# `make test-python` covers the build from source.
wheel() { echo "$packages/kernwerk-$version-py3-none-$1.whl"; }
# wheel_has PLATFORM LIBRARY COMMAND: it has these two files as they are here, and the licences.
wheel_has() {
    [ "$(stat --format %s "$(wheel "$1")")" -lt 20000000 ]
    python3 -m zipfile --extract "$(wheel "$1")" "$1"
    cmp "$2" "$1/kernwerk/${2##*/}"
    cmp "$3" "$1/kernwerk-$version.data/scripts/${3##*/}"
    holds "$(wheel "$1")" kernwerk/{__init__.py,py.typed} "kernwerk-$version.dist-info/licenses/LICENSE-"{MIT,APACHE}
    holds "$(wheel "$1")" "kernwerk-$version.dist-info/extra_metadata/LICENSE-THIRD-PARTY"
}
arm=$checkout/build/kernwerk-$version-linux-aarch64 windows=$checkout/build/kernwerk-$version-windows-x86_64
wheel_has manylinux_2_28_x86_64 $library moved/bin/kernwerk
wheel_has manylinux_2_28_aarch64 "$arm/lib/libkernwerk.so" "$arm/bin/kernwerk"
wheel_has win_amd64 "$windows/bin/libkernwerk.dll" "$windows/bin/kernwerk.exe"
# The new environment borrows pip and the dependencies, which would take long to install again.
python3 -m venv --without-pip venv
site_packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
site_packages "$KERNWERK_TOOLS/python-binding" > "$(site_packages venv)/borrowed.pth"
venv/bin/python -m pip install --quiet --disable-pip-version-check --no-index "$(wheel manylinux_2_28_x86_64)"
prints 92 venv/bin/kernwerk nqueens 8
diff <(venv/bin/python "$checkout/examples/python/digits.py") - << END
k-means: mean squared distance 648
SVM: accuracy 0.96
END
as_in_readme python venv/bin/python -c "$(snippet python)"

echo "== Rust"
mkdir repository
tar --extract --file source.tar --directory repository
(cd repository && git init --quiet && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test)
tar --extract --file "$packages/kernwerk-$version.crate"
# Unoptimised builds that share their dependencies show as much, and are much quicker.
install=(env CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --debug --target-dir "$checkout/target/installed")
"${install[@]}" --root from-git --git "file://$work/repository"
"${install[@]}" --root from-crate --path "kernwerk-$version"
for root in from-git from-crate; do [ "$($root/bin/kernwerk nqueens 8)" = 92 ]; done
echo "all packages work"
