"""Sphinx's settings for the manual. Its sources are the checkout's own pages."""

project = "Heddle"
copyright = "the Heddle authors"
extensions = ["myst_parser"]
root_doc = "cmake/manual/contents"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "cmake/manual/*.md"]
myst_heading_anchors = 3
smartquotes = False
suppress_warnings = ["misc.highlighting_failure"]

html_theme = "furo"
html_title = "Heddle"
html_copy_source = False
html_extra_path = ["index.html", "../../build/reference"]
html_static_path = ["wide.css"]
html_css_files = ["wide.css"]
