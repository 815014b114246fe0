# `leveltwo build` stages a copy of this file with execution off and "book/" taken off each path.
title: leveltwo
author: the leveltwo developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**.ipynb_checkpoints"]  # ".*" covers .venv and the tools' caches
bibtex_bibfiles:
  - book/references.bib

# For `jupyter-book build .`, to match `leveltwo build`: a cell has no time limit.
execute:
  execute_notebooks: force
  timeout: -1
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath, smartquotes]

sphinx:
  extra_extensions: [sphinx_proof, sphinx_exercise, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    finish: book/_ext
    controls: book/_ext
    live: book/_ext
    searching: book/_ext
    verbatim: book/_ext
  config:
    html_static_path:
      - book/_static
    html_title: leveltwo
    html_context:
      default_mode: auto
    html_theme_options:
      extra_footer: An independent companion. The paper's authors did not write it, and have not endorsed it.
      home_page_in_toc: true
      navbar_persistent: []  # the sidebar already has a search box
      use_fullscreen_button: false
    html_show_search_summary: false  # summaries fetch each page, which a browser forbids from a folder
    html_use_index: false
    html_domain_indices: false
    mathjax_path: mathjax/tex-chtml-full.js
    mathjax3_config:
      startup:
        typeset: false  # formulas.js does it
      chtml:  # one size, whatever the font of the text, and whether or not a formula is shown
        matchFontHeight: false
        scale: 1.1
      options:
        enableMenu: false  # its options load files that the book does not carry
    copybutton_prompt_text: '>>> ?|\.\.\.(?: |$)'  # an example is copied without its prompts and its output
    copybutton_prompt_is_regexp: true
    myst_heading_anchors: 2
    nb_render_markdown_format: myst
    nb_merge_streams: true  # a slow cell's printed lines arrive in pieces
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    default_role: literal
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    napoleon_attr_annotations: false
    napoleon_custom_sections: [[Attributes, params_style]]
    nitpick_ignore_regex: [["py:class", "numpy.*"], ["py:class", "leveltwo.proofs.steps.*"]]
    toc_object_entries: false
