"""The decoding grammars have no recursion, so each can be checked as a regular expression."""

import json
import re

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]|\{[\d,]+\}|[a-z_-]+|\S')


def admits(grammar, text):
    rules = dict(line.split(" ::= ", 1) for line in grammar.split("\n") if line)

    def pattern(token):
        if token.startswith('"'):
            return f"(?:{re.escape(json.loads(token))})"
        if token[0].isalpha():
            return f"(?:{''.join(map(pattern, _TOKEN.findall(rules[token])))})"
        return token

    return bool(re.fullmatch(pattern("root"), text))
