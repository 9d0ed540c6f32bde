"""A small Wagtail site: the stock admin over two page types and a snippet."""
