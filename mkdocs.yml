site_name: teachopt
site_dir: build/site
hooks: [.ci/site_hooks.py]
not_in_nav: /models/*/README.md
strict: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false
extra_css: [docs/site.css]
markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            docstring_section_style: list
            show_source: false
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            merge_init_into_class: true
            separate_signature: true

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/policy.md
      - docs/tutorials/classifier.md
      - docs/tutorials/concepts.md
      - docs/tutorials/models.md
  - Guides:
      - docs/policies.md
      - docs/constraints.md
      - docs/your-data.md
      - docs/tables.md
      - docs/named-learners.md
      - docs/concepts.md
      - docs/probabilistic.md
      - docs/search.md
      - docs/proofs.md
      - docs/solvers.md
      - docs/benchmarking.md
      - docs/large-instances.md
      - docs/pictures.md
  - Reference:
      - docs/api.md
      - docs/command-line.md
      - models/README.md
      - docs/library.md
      - docs/formats.md
      - docs/numerics.md
      - docs/glossary.md
      - CHANGELOG.md
  - Notes:
      - docs/performance.md
      - docs/papers.md
      - docs/wsctd.md
      - docs/architecture.md
