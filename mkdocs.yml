# MkDocs configuration. The site is in Spanish by default, and in English under /en/.
site_name: El siguiente token
site_description: Cómo elige un modelo de lenguaje su siguiente token, con cada número comprobado.
# The base URL is configured only here.
site_url: !ENV [SITE_URL, ""]
repo_url: !ENV [REPO_URL, ""]

nav:
  - index.md
  - Artículos:
      - temperature-and-truth.md
      - temperature-limits.md
  - Preguntas:
      - real-model.md
      - doubt.md
      - temperature-zero.md
      - settings.md
      - engines.md
  - Probar:
      - lab.md
      - protocol.md
      - notebook.md
  - Consultar:
      - answers.md
      - claims.md
      - reference.md
  # site.css separates the last navigation group from the others.
  - Mantener el sitio:
      - rebuild.md
      - authoring.md
      - measurements.md

# Only pages, the files that they link to and these asset types are published.
exclude_docs: |
  *
  !/es/*.md
  !/en/*.md
  !/assets/**/*.css
  !/assets/**/*.js
  !/assets/**/*.svg
  !/assets/**/*.png
  !/assets/**/*.jpg
  !/assets/**/*.webp
  !/assets/data/*.csv
  !/assets/data/*.f32
  !/assets/data/*.json
  !/assets/data/*.txt
  !/assets/widgets/limits.json
  /assets/javascripts/**
  _*
  .*

# The hook validates and renders every page, including its links, before any output is written.
hooks: [docs/_hooks/plugin.py]
watch: [decoding]

extra:
  # Every `example` code block must use the same logits as this page's first `logits = [...]`.
  example_page: temperature-and-truth
  # Functions that return files to publish, as a dictionary from URL to text.
  asset_generators: ["docs._analysis.answers_page:render_data_files"]

validation:
  omitted_files: warn

theme:
  name: material
  custom_dir: docs/_theme
  language: es
  font: false
  favicon: assets/icon.svg
  palette: {primary: custom, accent: custom}

extra_css: [assets/site/site.css]

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - tables
  - pymdownx.arithmatex:
      generic: true
      smart_dollar: false
      inline_syntax: [dollar]
      block_syntax: [dollar]
      tex_inline_wrap: ["", ""]
      tex_block_wrap: ["", ""]
  - pymdownx.details
  # The page checks read a code block's language from its CSS class.
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
  - toc: {toc_depth: 3}

plugins:
  # Executes each page that has `notebook: true` in its front matter.
  - mkdocs-jupyter:
      include: ["*.notebook.py"]
      ignore: ["*.md"]
      execute: true
      allow_errors: false
      markdown_cell_processor: mkdocs
      custom_template: docs/_hooks/rendering/jupyter_outputs.j2
      # Formulas are prerendered as MathML. Above 2, this option adds MathJax's loader to every page.
      mathjax_version: 2
  - i18n:
      docs_structure: folder
      languages:
        - {locale: es, name: Español, default: true}
        - locale: en
          name: English
          site_name: The next token
          site_description: How a language model picks its next token, with every number checked.
          nav_translations:
            Artículos: Articles
            Preguntas: Questions
            Probar: Try it
            Consultar: Look up
            Mantener el sitio: Maintain the site
