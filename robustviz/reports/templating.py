"""The templates of the self-contained pages. They escape all text unless told otherwise."""

import jinja2

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("robustviz.reports"), autoescape=True)
