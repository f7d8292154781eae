"""For each path on stdin, print its comments' byte ranges by Python's tokenize."""
import io
import itertools
import json
import sys
import tokenize


def comments(data):
    lines = data.split(b"\n")
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    for token in tokenize.generate_tokens(io.StringIO(data.decode(), newline="\n").readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            start = starts[row - 1] + len(lines[row - 1].decode()[:column].encode())
            yield start, start + len(token.string.encode())


for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        try:
            print(json.dumps(list(comments(file.read()))))
        except (SyntaxError, tokenize.TokenError):
            print("null")
