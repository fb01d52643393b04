site_name: bayesbox
site_description: Bayesian updating and Bayes factors with any prior
theme:
  name: readthedocs
  highlightjs: false
strict: true
exclude_docs: |
  *.py
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/fence_examples.py]
            show_source: false
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            heading_level: 3
            merge_init_into_class: true
            show_if_no_docstring: false
nav:
  - index.md
  - tutorial.md
  - Guides:
      - priors.md
      - tests.md
      - counts-and-meta.md
      - linear-models.md
      - studies.md
      - data.md
      - plots-and-reports.md
  - Reference:
      - library.md
      - command-line.md
      - formats.md
  - accuracy.md
  - benchmarks.md
  - architecture.md
