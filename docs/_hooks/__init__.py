"""Builds the site and verifies its claims. pipeline.py processes each page in five stages.

    parse      parser.py      It gets [82.8%]{probs[0]}, and 9 more.
    execute    execution/     probs[0] is 0.828…
    convert    conversion/    <p>It gets ◆, and 9 more.</p>, where ◆ is a placeholder
    check      checks/        ◆ matches probs[0]; the 9 fails because it has no expression
    render     rendering/     <p>It gets <a class="claim">82.8%</a>, and 9 more.</p>

A claim is a value or assertion in a page's prose, verified against a Python expression.

site.py runs the pipeline on many pages, and adds the checks that compare pages. Its callers are
plugin.py (`mkdocs build` and `mkdocs serve`), pytest_plugin.py, __main__.py and accept.py.
"""
