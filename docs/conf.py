"""Sphinx's settings. Build with docs/build.py, which first writes the reference."""

project = html_title = "Herbivore Workbench"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
exclude_patterns = ["site"]
default_role = "code"
myst_heading_anchors = 3
add_module_names = False
autodoc_typehints = "none"  # the docstrings give the types, with their units
autodoc_member_order = "bysource"
autosummary_generate = False
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"
html_theme = "furo"
html_static_path, html_css_files = ["static"], ["manual.css"]
html_show_search_summary = False  # a browser cannot fetch those from a file
html_show_copyright = html_show_sphinx = html_copy_source = False
