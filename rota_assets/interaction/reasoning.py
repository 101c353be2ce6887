"""Separate a reply's reasoning blocks from its response text."""

import re

_XML_TAGS = ("think", "thinking", "thought", "reasoning", "scratchpad", "seed:think")
# By opening delimiter, the closing one. The last three are those of Mistral, Gemma and gpt-oss.
_DELIMITERS = {f"<{tag}>": f"</{tag}>" for tag in _XML_TAGS} | {
    "[think]": "[/think]",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final",
}
_FLAGS = re.IGNORECASE | re.ASCII
_CLOSING = {opening: re.compile(re.escape(closing), _FLAGS) for opening, closing in _DELIMITERS.items()}
_DELIMITER = "|".join(map(re.escape, [*_DELIMITERS, *_DELIMITERS.values()]))

# A key or value in JSON that holds a bracket or an escape. What it holds is text, never a delimiter or a brace.
BRACKETED_STRING = r'"(?<=[\[{,:\s]")[^"\n\\{}<\[]*+(?:[^"\n\\]|\\.)++"(?=\s*+[,:\]}])'
_TOKEN = re.compile(f"{BRACKETED_STRING}|({_DELIMITER})", _FLAGS)


def find_response_spans(reply: str) -> list[tuple[int, int]]:
    """Return the start and end offsets of each part of `reply` that lies outside its reasoning blocks.

    A block that is never closed extends to the end. A closing delimiter without an opening one ends a block that began
    with the reply, since many chat templates put the opening delimiter into the prompt.
    """
    spans: list[tuple[int, int]] = []
    start = offset = 0
    while token := _TOKEN.search(reply, offset):
        offset = token.end()
        if token[1] is None:
            continue
        if closing_pattern := _CLOSING.get(token[1].lower()):
            spans.append((start, token.start()))
            closing = closing_pattern.search(reply, offset)
            offset = closing.end() if closing else len(reply)
        else:
            spans.clear()
        start = offset
    return [*spans, (start, len(reply))]
