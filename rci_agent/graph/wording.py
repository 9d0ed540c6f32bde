"""A graph in plain words, for the person who approves it. Every argument is said."""

from collections.abc import Mapping, Sequence

from rci_agent.graph.nodes import ITEM, RESOURCE, Node

# What a task does, with the argument that completes the sentence.
_DOES = {
    "browser": ("On {}", "url"),
    "terminal": ("In the folder {}", "dir"),
    "calculator": ("Calculate {}", "text"),
    "calendar": ("Work out the date: {}", "text"),
    "search": ("Search your documents for {}", "text"),
    "split": ("Plan this when it is reached: {}", "goal"),
    "text-generation": ("Ask the model: {}", "text"),
    "write": ("Write a long text: {}", "text"),
    "read-file": ("Read the file {}", "file"),
    "health": ("Read the health export {}", "file"),
    "text-classification": ("Judge the mood of {}", "text"),
    "zero-shot-classification": ("Choose a label for {}", "text"),
    "token-classification": ("Find the people, places and organisations in {}", "text"),
    "summarization": ("Summarise {}", "text"),
    "question-answering": ("Look for an answer in {}", "text"),
    "translation": ("Translate {}", "text"),
    "image-classification": ("Say what the picture {} shows", "image"),
    "object-detection": ("Find the objects in the picture {}", "image"),
    "image-to-text": ("Read the print in the picture {}", "image"),
    "automatic-speech-recognition": ("Write down the recording {}", "audio"),
    "text-to-speech": ("Record a voice that says {}", "text"),
}
_WITH = {
    "script": ", run the script {}",
    "goal": ": {}",
    "file": ", with the file {}",
    "to": ", into {}",
    "labels": ", out of {}",
    "per": ", one {} at a time",
    "words": ", in about {} words",
    "question": ", for the question: {}",
    "expect": ' It counts as done when the page shows "{}".',
    "check": " It counts as done when `{}` succeeds.",
}


def in_words(nodes: Sequence[Node], parents: Mapping[int, int] | None = None) -> str:
    return "\n".join(f"[{node.id}] {_sentence(node, (parents or {}).get(node.id))}" for node in nodes)


def _sentence(node: Node, parent: int | None) -> str:
    args = {key: _plain(value, node) for key, value in node.args.items()}
    opening, key = _DOES.get(node.task, (f"Use the tool {node.task} on {{}}", "text"))
    if key not in args and "file" in args:
        args[key] = f"the text of {args.pop('file')}"
    said = opening.format(args.pop(key, "today" if node.task == "calendar" else "nothing"))
    if node.saves:
        said += f", write the file {args.pop('save')} with this text: {args.pop('text', '')}"
    if "script" in args and "goal" in args:
        args["goal"] = f"{args['goal']} (for the model, if the script stops)"
    others = [f', with {name} set to "{value}"' for name, value in args.items() if name not in _WITH]
    said += "".join(
        [*others, *(_WITH[n].format(args[n]) for n in _WITH if n in args and n not in ("expect", "check"))]
    )
    said += "" if said.endswith((".", "?", "!")) else "."
    said += "".join(_WITH[name].format(args[name]) for name in ("expect", "check") if name in args)
    named = {node.each, *(int(n) for value in node.args.values() for n in RESOURCE.findall(value))}
    leads = [f"as a part of [{parent}]"] * (parent is not None)
    if after := [f"[{dep}]" for dep in node.dep if dep not in named]:
        leads.append(f"after {' and '.join(after)}")
    leads += [f"for each line from [{node.each}]"] * (node.each is not None)
    return f"{', '.join(leads).capitalize()}, {said[0].lower()}{said[1:]}" if leads else said


def _plain(text: str, node: Node) -> str:
    """On one line, so that no argument can pass for another node."""
    text = RESOURCE.sub(r"the result of [\1]", " ".join(text.split()))
    return (
        text
        if node.each is None
        else ITEM.sub(lambda m: f"<its column {m[1]}>" if m[1] else "<that line>", text)
    )
