"""A report as one HTML page, which needs no network and prints well."""

from html import escape

from markdown_it import MarkdownIt

from tuiexp.text import printable

_STYLE = """
body { font: 16px/1.4 Charter, Georgia, "DejaVu Serif", serif; color: #111; background: #fff;
       max-width: 48em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }
h1, h2, h3, table { font-family: system-ui, "DejaVu Sans", sans-serif; }
h1, h2, h3 { line-height: 1.2; margin: 1em 0 0.4em; break-after: avoid; }
h1 { font-size: 1.5em; }
h2 { font-size: 1.15em; }
h3 { font-size: 1em; }
h1 ~ h1 { margin-top: 2.5em; break-before: page; }
p, ul, blockquote { margin: 0.5em 0; }
img { display: block; margin: 0.8em auto 0.3em; max-width: 100%; }
p:has(> img), p:has(+ table) { font-size: 0.9em; break-inside: avoid; }
p:has(+ table) { margin-top: 1em; break-after: avoid; }
table { border-collapse: collapse; border-block: 1.5px solid; margin: 0.4em 0 1em;
        font-size: 0.8em; font-variant-numeric: tabular-nums; }
th { border-bottom: 1px solid; text-align: left; }
th, td { padding: 0.12em 0.6em; vertical-align: top; }
td[style] { white-space: nowrap; }
tr { break-inside: avoid; }
pre { font-size: 0.75em; line-height: 1.2; white-space: pre-wrap; background: #f5f5f5;
      padding: 0.6em; }
blockquote { border-left: 3px solid #bbb; padding-left: 0.8em; font-size: 0.9em; }
@page { margin: 18mm; }
@media print {
  body { font-size: 10pt; max-width: none; margin: 0; padding: 0; }
  img { max-height: 68mm; }
  h1 ~ h1 { margin-top: 0; }
}
"""
_ALLOWED = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class _Markdown(MarkdownIt):
    """A converter whose only links are the report's own images."""

    def validateLink(self, url: str) -> bool:
        return url.startswith("data:image/svg+xml;base64,")


def html_page(title: str, markdown: str) -> str:
    body = _Markdown("commonmark", {"html": False}).enable("table").render(markdown)
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_ALLOWED}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(printable(title))}</title>\n<style>{_STYLE}</style>\n"
        f"</head>\n<body>\n{body}</body>\n</html>\n"
    )
