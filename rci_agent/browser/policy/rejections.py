"""Sees that a server has turned a form down although it answered 200, as many frameworks do."""

from rci_agent.browser.page.snapshots import Snapshot
from rci_agent.browser.policy.questions import called

MOST_NAMED = 3


def sent_back(before: Snapshot, after: Snapshot) -> str:
    """Why the form was not taken, if the new document has one of its fields again and marks that as invalid.

    Within one document the mark proves nothing, since a form that is emptied after a success often gets it.
    """
    if after.document == before.document:
        return ""
    sent = {node["field"] for node in before.root.walk() if node["field"]}
    names = [called(node) for node in after.root.walk() if node["invalid"] and node["field"] in sent]
    listed = ", ".join(list(dict.fromkeys(names))[:MOST_NAMED])
    return f"the server sent the form back with {listed} marked as invalid" if names else ""
