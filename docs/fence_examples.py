"""Show the examples in docstrings as code. Markdown would take `>>>` for a quotation."""

import re

import griffe


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            example = re.compile(r"^>>> .*?(?=\n\n|\Z)", re.M | re.S)
            obj.docstring.value = example.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
