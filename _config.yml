title: "Discount Regularization: An Executable Textbook"
author: The discreg authors
copyright: "2027"
logo: _static/logo.svg

only_build_toc_files: true
# Without ".*", the notebooks inside .venv would join the book.
exclude_patterns: [_build, ".*", assignments, lectures, node_modules, "**.ipynb_checkpoints"]

# tools.execution fills the cache, and empties it when the package changes.
execute:
  execute_notebooks: cache

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  favicon: _static/logo.svg
  extra_footer: >-
    <p>After Rathnam, Parbhoo, Swaroop, Pan, Murphy and Doshi-Velez, “Rethinking Discount
    Regularization” (JMLR, 2024). An independent exposition, not affiliated with the authors.</p>

latex:
  latex_engine: xelatex
  latex_documents:
    targetname: book.tex

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx-mathjax-offline
  local_extensions:
    tools.extension: .
    tools.assets: .
    tools.lessons: .
    tools.download: .
    tools.search: .
    tools.slides: .
  config:
    language: en
    myst_heading_anchors: 3
    mathjax3_config:
      loader:
        load: [input/tex, output/chtml, a11y/assistive-mml]
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
    nb_output_stderr: warn
    autodoc_member_order: bysource
    autodoc_typehints: none
    # Docstrings give shapes where a type would go, and a shape is no link.
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
    nitpick_ignore_regex: [["py:class", ".*"], ["py:obj", "numpy[.].*"]]
    add_module_names: false
    html_use_index: false
    html_domain_indices: false
    html_theme_options:
      # The default adds a second menu button, which leaves the visible one dead.
      navbar_persistent: []
      logo:
        text: Discount Regularization
        alt_text: ""
    jblatex_load_imgconverter: false
    latex_logo: null
    latex_domain_indices: false
    latex_additional_files: [_latex/bbm.sty, _latex/discreg.sty]
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      pxunit: 0.56bp
      extraclassoptions: openany,oneside
      fncychap: ""
      maketitle: >-
        \booktitlepage{After Rathnam, Parbhoo, Swaroop, Pan, Murphy and Doshi-Velez,
        “Rethinking Discount Regularization” (JMLR, 2024). An independent exposition, not
        affiliated with the authors.}
      makeindex: ""
      printindex: ""
      preamble: \usepackage{discreg}
