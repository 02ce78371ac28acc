site_name: Kernwerk
docs_dir: ../../build/manual
site_dir: ../../build/docs
# The pages then open from files, with no server.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
nav:
  - README.md
  - Tutorial: docs/tutorial.md
  - Setting up: [docs/install.md, docs/platforms.md, docs/troubleshooting.md]
  - Using: [docs/using.md, docs/python.md, docs/tables.md, docs/device-memory.md, docs/spark.md]
  - Engines: [docs/svm.md, docs/clustering.md, docs/nqueens.md, docs/fields.md, docs/lac.md, docs/sync.md]
  - Old programs: [docs/migration.md, docs/libsvm.md, docs/kmlib.md, docs/harnesses.md]
  - API reference:
      - C and C++: api/c/files.html
      - Java: api/java/index.html
      - .NET: api/dotnet/Kernwerk.md
      - Python: api/python/kernwerk.html
      - Rust: api/rust/kernwerk/index.html
  - Facts: [docs/limits.md, docs/performance.md, CHANGELOG.md]
  - The project: [docs/architecture.md, CONTRIBUTING.md]
