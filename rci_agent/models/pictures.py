"""Messages for a model that takes fewer pictures than they hold, or none."""

from collections.abc import Sequence

from rci_agent.models.base import Message

UNSEEN = "[The picture that goes with this message could not be shown to you. Rely on the text.]"


def count_pictures(messages: Sequence[Message]) -> int:
    return sum("picture" in message for message in messages)


def with_newest_pictures(messages: Sequence[Message], kept: int) -> list[Message]:
    """In the place of each other one, a line tells the model that it saw nothing."""
    pictured = [index for index, message in enumerate(messages) if "picture" in message]
    unseen = pictured[: max(len(pictured) - kept, 0)]
    return [
        {"role": message["role"], "content": f"{message['content']}\n{UNSEEN}"}
        if index in unseen
        else message
        for index, message in enumerate(messages)
    ]
